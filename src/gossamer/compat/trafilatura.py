"""The calls of `trafilatura.spider`."""

from collections import deque
from collections.abc import Iterable
from configparser import ConfigParser
from typing import Any
from urllib.robotparser import RobotFileParser

from gossamer.api.site_walk import USER_AGENT, SiteWalk, is_navigation, usable_urls

_OPTIONS = {
    "SLEEP_TIME": "delay",
    "DOWNLOAD_TIMEOUT": "timeout",
    "MAX_FILE_SIZE": "max_bytes",
    "USER_AGENTS": "user_agent",
}


def focused_crawler(
    homepage: str,
    max_seen_urls: int = 10,
    max_known_urls: int = 100_000,
    todo: Iterable[str] | None = None,
    known_links: Iterable[str] | None = None,
    lang: str | None = None,
    config: ConfigParser | None = None,
    rules: RobotFileParser | None = None,
    prune_xpath: str | Iterable[str] | None = None,
    **options: Any,
) -> tuple[deque[str], set[str]]:
    """Visit up to `max_seen_urls` more pages of one site, navigation pages first; return (to_visit, known_urls).

    Pass those back as `todo` and `known_links` to continue. `rules` stand in for the site's robots.txt.
    Further `options` are those of `gossamer.crawl`.
    """
    for key, option in _OPTIONS.items():
        if config and (value := config.get("DEFAULT", key, raw=True, fallback="").strip()):
            options.setdefault(option, value.splitlines()[0])
    agent = options.get("user_agent") or USER_AGENT
    if rules is not None:
        options["ignore_robots"] = True
        if delay := rules.crawl_delay(agent):
            options["delay"] = max(float(delay), float(options.get("delay", 0)))
    walk = SiteWalk(
        homepage,
        todo or (),
        known_links or (),
        language=lang,
        prune=[prune_xpath] if isinstance(prune_xpath, str) else list(prune_xpath or ()),
        allows=lambda url: rules is None or rules.can_fetch(agent, url),
    )
    walk.walk(max_seen_urls, max_known_urls, **options)
    return deque(walk.todo), walk.known


def is_still_navigation(todo: Iterable[str]) -> bool:
    """Whether any of these is a navigation page: one of those that `focused_crawler` visits first."""
    return any(map(is_navigation, usable_urls(todo)))
