"""What a spec from the network may ask for. The token lets one crawl, and do nothing else to the machine."""

import socket
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gossamer.api.example_fetching import Fetcher, way_out
from gossamer.api.examples import with_pages_fetched
from gossamer.api.running import run_crawl
from gossamer.crawler.run.planning import next_spec
from gossamer.fetch.guard import address_kind
from gossamer.sources.catalogue import source_hosts
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec, Problem
from gossamer.store.folder import CrawlFolder
from gossamer.web.urls import host_of, hostname_of, origin_of
from gossamer.workspace.credentials import FORM_LOGIN, Credentials, typed_sources

_OPERATOR = "Whoever runs the server can allow that; the command is `gossamer serve --allow-private`."
_MOST_LOOKED_UP = 32


def admit(spec: CrawlSpec, current: CrawlSpec | None = None, *, public_only: bool = False) -> None:
    """Raise InvalidSpec for what may not be asked. What `current` has was put there by someone who was allowed to."""
    if problems := admission_problems(spec, current or CrawlSpec(), public_only=public_only):
        raise InvalidSpec(problems)


def admission_problems(spec: CrawlSpec, current: CrawlSpec, *, public_only: bool) -> list[Problem]:
    return [*_reaching_inwards(spec, current), *(_private_targets(spec, current) if public_only else ())]


def admitted(
    history: Sequence[CrawlSpec],
    seeds: Sequence[str],
    given: CrawlSpec | None,
    options: Mapping[str, Any],
    *,
    public_only: bool,
    folder: CrawlFolder | None = None,
    credentials: Credentials | None = None,
) -> CrawlSpec:
    """The next spec, if it may be asked for. Only then are its examples fetched, as a crawl's pages would be."""
    spec = next_spec(history, seeds, given, options)
    admit(spec, history[-1] if history else None, public_only=public_only)
    if not spec.online_analysis_config.unread_examples:
        return spec
    login = credentials.run_options(spec) if credentials else {}
    fetcher = Fetcher(run_crawl, way_out(folder) | login | {"public_only": public_only}, lambda text: None)
    return next_spec(history, seeds, given, with_pages_fetched(history, seeds, given, options, fetcher))


def _reaching_inwards(spec: CrawlSpec, current: CrawlSpec) -> Iterator[Problem]:
    settings, before = spec.crawl_settings, current.crawl_settings
    for index, source in enumerate(settings.api_sources):
        if source.token_variable and source not in (*before.api_sources, *typed_sources(spec)):
            yield Problem(
                f"crawlSettings.apiSources[{index}].tokenVariable",
                "would send out one of the server's environment variables. Remove it, or use the command line.",
            )
    for index, name in enumerate(spec.offline_analysis_config.analyses):
        if set(name) & set(":/\\") and name not in current.offline_analysis_config.analyses:
            yield Problem(
                f"offlineAnalysisConfig.analyses[{index}]",
                "names a file or code on the server. Name a built-in analysis, or use the command line.",
            )
    if set(settings.secrets) not in (set(before.secrets), {*before.secrets, *FORM_LOGIN}):
        yield Problem("crawlSettings.secrets", "only a form's login can be added here. Leave this as it was.")
    if set(before.secrets) - set(FORM_LOGIN):  # a form's fields go to that form alone
        trusted = set(map(origin_of, current.get_seed_urls()))
        for index, seed in enumerate(spec.get_seed_urls()):
            if origin_of(seed) not in trusted:
                message = "would be sent this crawl's login. Add other sites on the command line."
                yield Problem(f"htmlCrawlSpec.seedURLs[{index}]", message)


def named_hosts(spec: CrawlSpec) -> dict[str, str]:
    """The hosts that a crawl would fetch even at a private address, each with the field that names it."""
    settings = spec.crawl_settings
    return {
        **dict.fromkeys(source_hosts(spec), "crawlSettings.apiSources"),
        **{host: f"crawlSettings.whitelist[{index}]" for index, host in enumerate(settings.whitelist)},
        **{host: f"crawlSettings.allow[{index}]" for index, host in enumerate(settings.allow)},
        **{host_of(url): f"htmlCrawlSpec.seedURLs[{index}]" for index, url in enumerate(spec.get_seed_urls())},
    }


def _private_targets(spec: CrawlSpec, current: CrawlSpec) -> Iterator[Problem]:
    """An early answer for the usual mistakes. The crawl's own guard judges every address that it connects to."""
    if spec.crawl_settings.allow_private and not current.crawl_settings.allow_private:
        yield Problem("crawlSettings.allowPrivate", f"this server crawls public addresses only. {_OPERATOR}")
    fields, known = named_hosts(spec), named_hosts(current)
    hosts = [host for host in fields if host not in known][:_MOST_LOOKED_UP]
    with ThreadPoolExecutor(_MOST_LOOKED_UP) as pool:
        for host, private in zip(hosts, pool.map(_is_private, hosts), strict=True):
            if private:
                yield Problem(fields[host], f"{host} is not a public address, so it cannot be crawled. {_OPERATOR}")


def login_problems(page: str, field: str, *, public_only: bool) -> Iterator[Problem]:
    if page and public_only and _is_private(host := host_of(page)):
        yield Problem(field, f"{host} is not a public address, so it cannot be asked. {_OPERATOR}")


def _is_private(host: str) -> bool:
    try:
        answers = socket.getaddrinfo(hostname_of(f"http://{host}/").strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return False
    return all(address_kind(str(answer[4][0])) != "public" for answer in answers)
