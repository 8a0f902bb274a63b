"""What keeps a crawl from its pages, and the changes of its settings that get it further."""

import time
from typing import Any

from msgspec.structs import replace

from gossamer.crawler.causes import Cause, cause_of
from gossamer.crawler.gaps import Gap
from gossamer.crawler.run.seeds import failed_seeds
from gossamer.crawler.status import Status
from gossamer.frontier.scope import site_of
from gossamer.output.rows import Row
from gossamer.spec.lists import addresses_in
from gossamer.spec.model import CrawlSpec
from gossamer.spec.options import build_spec
from gossamer.web.urls import host_of
from gossamer.workspace.campaign import ACTIVE_STATES, Campaign
from gossamer.workspace.errors import Conflict

Options = dict[str, Any]

SEEDS_LOOKED_AT = 200
_ANOTHER_RUN = ("queued", "unfinished", "failed", "cut", "wall", "render_failed", "unchecked", "unread", "due", "stale")
_OF_KNOWN_PAGES = ("due", "stale", "deferred")  # which no page limit holds back


def higher_limits(status: Status, spec: CrawlSpec) -> Options:
    """The limits at which another run would end at once, each with a value that lets it go on."""
    settings = spec.crawl_settings
    used = {
        "max_pages": (status.pages, None if status.revisits.get("due") else settings.max_pages),
        "max_total_bytes": (status.bytes, settings.max_total_bytes),
        "max_known_urls": (sum(status.outcomes.values()), settings.max_known_urls),
    }
    higher: Options = {
        name: 2 * limit * (count // limit) for name, (count, limit) in used.items() if limit and count >= limit
    }
    return higher | ({"end_date": None} if spec.ends_at is not None and spec.ends_at <= time.time() else {})


def options_for(gap: Gap, spec: CrawlSpec) -> Options | None:
    """What the next run needs in order to close a gap. None if only the user can know, or nothing helps."""
    settings = spec.crawl_settings
    if gap.kind == "redirected_seed" and gap.example:
        return {"allow": [*settings.allow, site_of(gap.example)]}
    by_kind: dict[str, Options] = {
        "deferred": {"refresh_budget": None},
        "max_depth": {"max_depth": None},
        "max_pages_per_host": {"max_pages_per_host": None},
        "max_bytes": {"max_bytes": 10 * settings.max_bytes},
        "max_scrolls": {"max_scrolls": 4 * settings.max_scrolls},
        "render_timeout": {"timeout": 4 * settings.timeout},
        "render_post": {"render_post": True},
        "unrendered": {"render": "auto"},
        "routes": {"render": "auto"},
        "not_rendered": {"render": "always"},
        "documents": {"documents": True},
        "file": {"assets": True},
        "view": {"all_views": True},
        "copy": {"all_views": True},
        "robots": {"ignore_robots": True},
    }
    return {} if gap.kind in _ANOTHER_RUN else by_kind.get(gap.kind)


def close_gap(campaign: Campaign, kind: str, max_pages: str = "") -> None:
    """Change what stands in the way, and run again. `max_pages` is the user's own choice of a higher limit."""
    status, spec = campaign.status(), campaign.crawl.spec
    if status.state in ACTIVE_STATES and not status.next_round_at:
        raise Conflict(f"{campaign.name} is under way again. Wait until it has ended.")
    options = higher_limits(status, spec) | ({"max_pages": max_pages} if max_pages else {})
    if kind in _OF_KNOWN_PAGES:
        options.pop("max_pages", None)
    if kind != "limits":
        gap = next((gap for gap in status.gaps if gap.kind == kind), None)
        if gap is None or (remedy := options_for(gap, spec)) is None:
            raise Conflict(f"{campaign.name} has no such gap any more, or none that another run can close.")
        options |= remedy
    if "max_pages" in options and "max_pages" in higher_limits(status, build_spec(spec, (), options)):
        raise Conflict(f"{campaign.name} has {status.pages:,} pages already. Choose a higher limit.")
    campaign.steer(options=options)
    campaign.resume(retry_failed=kind == "unread", refresh=kind == "deferred")


def gaps(campaign: Campaign, status: Status) -> list[Row]:
    """Each gap with the options that close it, and the cause of its example's failure."""
    spec = campaign.crawl.spec
    with campaign.crawl._reading() as reader:

        def cause(url: str | None) -> Cause:
            return cause_of(entry.row.reason if url and (entry := reader.find(url)) else None)

        return [{"gap": gap, "options": options_for(gap, spec), "cause": cause(gap.example)} for gap in status.gaps]


def seed_failures(campaign: Campaign) -> list[Row]:
    """Among the first seeds, those that led to no page."""
    return [
        {"url": url, "host": host_of(each.at or url), "cause": cause_of(each.reason), "reason": each.cause}
        for url, each in failed_seeds(campaign.crawl._folder, SEEDS_LOOKED_AT).items()
    ]


def correct_seed(campaign: Campaign, wrong: str, right: str) -> None:
    """Put other addresses in a seed's place, and run again."""
    spec = campaign.crawl.spec
    if wrong not in (seeds := spec.get_seed_urls()):
        raise Conflict("That address is no longer among the starting addresses.")
    corrected = build_spec(None, addresses_in(right) or [right], {}).get_seed_urls()
    kept = tuple(dict.fromkeys(url for seed in seeds for url in (corrected if seed == wrong else [seed])))
    campaign.replace_spec(spec.id, replace(spec, html_crawl_spec=replace(spec.html_crawl_spec, seed_urls=kept)))
    campaign.resume(retry_failed=wrong in corrected)
