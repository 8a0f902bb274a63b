"""Turns the pages that `like` and `unlike` name into the terms that a spec records.

A spec cannot name an unread file. So only callers of `with_files_read` can have one read, and the service is none.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gossamer.api.example_fetching import Fetcher, Notify, RunCrawl, way_out
from gossamer.api.page_sources import file_page, seed_page
from gossamer.api.places import place_of
from gossamer.crawler.run.planning import Location, next_spec
from gossamer.errors import GossamerError, UsageError
from gossamer.focus.key_terms import key_terms
from gossamer.output.escaping import terminal_text
from gossamer.page.page import Page
from gossamer.reports.text.reading import read_any
from gossamer.spec.model import MOST_EXAMPLES, CrawlSpec, ExamplePreference
from gossamer.spec.options import KEYWORDS
from gossamer.spec.problems import InvalidSpec, Problem
from gossamer.spec.reading import is_blank
from gossamer.spec.types import is_web_address
from gossamer.spec.values import as_list, weighted
from gossamer.store.folder import CrawlFolder

OPTIONS = ("like", "unlike")
_OF_THE_SPEC = {*KEYWORDS, "preset"}


def with_files_read(options: Mapping[str, Any], notify: Notify) -> dict[str, Any]:
    """The options, with each file replaced by its name and its terms."""

    def read(entry: Any) -> Any:
        if not isinstance(entry, dict) or entry.get("terms") or not isinstance(name := entry.get("source"), str):
            return entry
        if is_blank(name) or is_web_address(name):
            return entry
        return entry | {"source": _label(name), "terms": terms_of(file_page(name, notify), name)}

    given = {name: options[name] for name in OPTIONS if not is_blank(options.get(name))}
    return {**options, **{name: list(map(read, weighted("source")(_named(each)))) for name, each in given.items()}}


def _label(name: str) -> str:
    """A spec is passed around, so it does not tell where the file lay."""
    return terminal_text(Path(name).name.encode(errors="replace").decode())


def _named(value: Any) -> list[Any]:
    """A path is a file's name even if it ends like a weight."""
    if isinstance(value, Mapping):
        return [{os.fspath(key) if isinstance(key, os.PathLike) else key: item for key, item in value.items()}]
    if len(items := as_list(value)) > MOST_EXAMPLES:  # before they are all read
        raise UsageError(f"{len(items):,} examples are too many. Choose at most {MOST_EXAMPLES}.")
    items = [item for item in items if not is_blank(item)]  # `--like ''` removes the examples
    return [{"source": os.fspath(item)} if isinstance(item, os.PathLike) else item for item in items]


def with_pages_fetched(
    history: Sequence[CrawlSpec],
    seeds: Sequence[str],
    given: CrawlSpec | None,
    options: Mapping[str, Any],
    fetcher: Fetcher,
) -> dict[str, Any]:
    """The options for `next_spec`, with the terms of every URL. One that the spec in force has is not fetched again."""
    spec = next_spec(history, seeds, given, options)
    unread = {name: _examples(spec, name) for name in OPTIONS if not all(each.terms for each in _examples(spec, name))}
    known = {each.source: each.terms for last in history[-1:] for name in OPTIONS for each in _examples(last, name)}
    urls = [each.source for listed in unread.values() for each in listed if not (each.terms or each.source in known)]
    with ExitStack() as scratch:
        folders = fetcher.fetch(urls, spec, scratch)

        def learnt(name: str, place: int, example: ExamplePreference) -> ExamplePreference:
            if terms := example.terms or known.get(url := example.source):
                return replace(example, terms=terms)
            try:
                return replace(example, terms=terms_of(seed_page(folders[url], url, fetcher.notify), url))
            except GossamerError as error:
                field = f"--{name}" if name in options else f"{KEYWORDS[name].path}[{place}].source"
                raise InvalidSpec([Problem(field, str(error))]) from error

        return {**options, **{name: [learnt(name, *each) for each in enumerate(unread[name])] for name in unread}}


def _examples(spec: CrawlSpec, option: str) -> tuple[ExamplePreference, ...]:
    config = spec.online_analysis_config
    return config.examples if option == "like" else config.counter_examples


def terms_of(page: Page, name: str) -> tuple[str, ...]:
    if not (terms := key_terms(page, read_any(page))):
        hint = "If scripts make its text, add --render." if is_web_address(name) else "Choose another."
        raise UsageError(f"{name} has no words to learn a topic from. {hint}")
    return tuple(terms)


def with_examples_learnt(
    folder: Location | None, seeds: Sequence[str], options: Mapping[str, Any], crawl: RunCrawl, notify: Notify
) -> dict[str, Any]:
    """For a caller on this machine. `options` are those of `gossamer.crawl`, with the spec as an object."""
    wishes = with_files_read({name: value for name, value in options.items() if name in _OF_THE_SPEC}, notify)
    stored = _stored(folder)
    fetcher = Fetcher(crawl, way_out(stored) | {k: v for k, v in options.items() if v not in (None, ())}, notify)
    return {
        **options,
        **with_pages_fetched(stored.specs if stored else (), seeds, options.get("spec"), wishes, fetcher),
    }


def _stored(folder: Location | None) -> CrawlFolder | None:
    try:
        return None if folder is None else place_of(folder).spec_folder()
    except GossamerError:
        return None  # a new crawl, or a fault that planning will name
