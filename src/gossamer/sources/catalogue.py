"""The kinds of keyword source, built in and plugged in, and what a spec needs in order to use them."""

import os
import re
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name

from gossamer.errors import UsageError
from gossamer.sources.base import Source
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import Doubt, InvalidSpec, Problem, quoted, suggestion
from gossamer.spec.settings import ApiSource
from gossamer.spec.types import SEARCH_TERMS
from gossamer.web.urls import host_of, normalise

_SOURCES = "crawlSettings.apiSources"
BUILT_IN = {
    "mastodon": "mastodon:MastodonTags",
    "mastodon-search": "mastodon:MastodonSearch",
    "hackernews": "hacker_news:HackerNews",
    "mediawiki": "mediawiki:MediaWiki",
    "feed": "search_feed:SearchFeed",
}


def open_source(settings: ApiSource) -> Source:
    if settings.type in BUILT_IN:
        kind = resolve_name(f"gossamer.sources.{BUILT_IN[settings.type]}")
    else:
        from importlib.metadata import entry_points

        plugins = entry_points(group="gossamer.sources")
        if settings.type not in plugins.names:
            remedy = suggestion(settings.type, [*BUILT_IN, *plugins.names])
            raise UsageError(f"the type {quoted(settings.type)} is not known. {remedy}")
        kind = plugins[settings.type].load()
    source: Source = kind(settings)
    return source


def tokens_for(spec: CrawlSpec) -> dict[str, str]:
    """The variables that the spec names, for workers that do not share this environment."""
    names = (source.token_variable for source in spec.crawl_settings.api_sources)
    return {name: os.environ[name] for name in names if name and name in os.environ}


def token_of(settings: ApiSource, sent: Mapping[str, str] = {}) -> str | None:
    if not settings.token_variable:
        return None
    token = (sent.get(settings.token_variable) or os.environ.get(settings.token_variable, "")).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(
            f"The source {settings.name or settings.type} needs a token. "
            f"Put it in the environment variable {settings.token_variable}."
        )
    return token


def check_sources(spec: CrawlSpec) -> list[str]:
    """Refuse sources that cannot work in this run, and return what the user should be told about the rest."""
    if found := list(source_faults(spec)):
        raise InvalidSpec(found)
    for settings in spec.crawl_settings.api_sources if spec.api_crawl_spec.keywords else ():
        token_of(settings)
    return list(map(str, source_doubts(spec)))


def source_faults(spec: CrawlSpec) -> Iterator[Problem]:
    for index, settings in enumerate(spec.crawl_settings.api_sources):
        try:
            open_source(settings)
        except UsageError as error:
            yield Problem(f"{_SOURCES}[{index}].type", str(error))
        if settings.type == "mastodon-search" and not settings.token_variable:
            needed = "Mastodon's full-text search needs a login. Give the source a tokenVariable."
            yield Problem(f"{_SOURCES}[{index}].tokenVariable", needed)


def source_doubts(spec: CrawlSpec) -> Iterator[Doubt]:
    sources, keywords = spec.crawl_settings.api_sources, spec.api_crawl_spec.keywords
    if keywords and not sources:
        remedy = f"Add one with --source (such as --source hackernews) or in {_SOURCES}."
        yield Doubt(_SOURCES, "The keywords will not be searched, because the spec names no source.", remedy)
    if sources and not keywords:
        unused = "The sources will not be searched, because the spec has no keywords."
        yield Doubt("apiCrawlSpec.keywords", unused, "Add one with --keyword.")


def source_hosts(spec: CrawlSpec) -> set[str]:
    """The hosts that the user named as sources, which may therefore be private."""
    urls = (source.url for source in spec.crawl_settings.api_sources if source.url)
    return {host_of(normalise(re.sub(SEARCH_TERMS, "x", url))) for url in urls}
