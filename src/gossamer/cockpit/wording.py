"""The crawler's terms and numbers, as someone who has never seen a terminal would say them."""

import json
import re
from datetime import UTC, datetime
from typing import Any

STATES = {"new": "Not started", "waiting": "Scheduled", "interrupted": "Stopped"}
STOP_REASONS = {
    "complete": "Everything in reach has been fetched.",
    "max_pages": "It reached its limit of pages. Raise the limit and continue to get more.",
    "max_time": "It reached its time limit. Continue for another run of that length.",
    "max_total_bytes": "It reached its download limit. Raise the limit and continue to get more.",
    "max_known_urls": "It reached its limit of known addresses. Raise the limit and continue to get more.",
    "budget": "This refresh has made all its requests. Later ones reach the rest.",
    "end_date": "Its end date has passed.",
    "hosts_unavailable": "The sites that are left do not answer, have put up a wall, or asked to be left alone.",
    "interrupted": "It was interrupted. Nothing is lost: continue when you like.",
    "stopped": "It was stopped on request. Continue when you like.",
    "killed": "The crawler ended abruptly. What it fetched is safe: continue when you like.",
    "seeds_failed": "None of the starting addresses could be fetched.",
}
# Stops that running again would not get past: the field to change, and the button that leads there.
LIMITS = {
    "max_pages": ("crawlSettings.maxPages", "Raise the limit"),
    "max_total_bytes": ("crawlSettings.maxTotalBytes", "Raise the limit"),
    "max_known_urls": ("crawlSettings.maxKnownUrls", "Raise the limit"),
    "end_date": ("crawlEndDate", "Move the end date"),
    "seeds_failed": ("htmlCrawlSpec.seedURLs", "Change the addresses"),
}
# What to do about each kind of gap, and the field of the settings that does it.
REMEDIES = {
    "queued": ("Continue to fetch them.", None),
    "unfinished": ("Continue the crawl.", None),
    "failed": ("Continue to try them again.", None),
    "due": ("Continue to ask for them.", None),
    "stale": ("Continue to try them again.", None),
    "cut": ("Continue to try them again.", None),
    "wall": ("Continue once it has lifted. If it is an ordinary page, say so", "crawlSettings.notWall"),
    "max_bytes": ("Raise the limit", "crawlSettings.maxBytes"),
    "max_depth": ("Raise the limit", "crawlSettings.maxDepth"),
    "max_pages_per_host": ("Raise the limit", "crawlSettings.maxPagesPerHost"),
    "unrendered": ("Run pages in a browser", "crawlSettings.render"),
    "routes": ("Run pages in a browser", "crawlSettings.render"),
    "not_rendered": ("Always run pages in a browser", "crawlSettings.render"),
    "render_failed": ("Continue to try them again.", None),
    "render_timeout": ("Allow more time", "crawlSettings.timeout"),
    "max_scrolls": ("Raise the limit", "crawlSettings.maxScrolls"),
    "wait_for": ("Change what is waited for", "crawlSettings.waitFor"),
    "click": ("Change what is clicked", "crawlSettings.click"),
    "redirected_seed": ("Add that site", "crawlSettings.allow"),
    "action": ("Follow such links", "crawlSettings.followActions"),
    "view": ("Fetch every view", "crawlSettings.allViews"),
    "copy": ("Fetch every view", "crawlSettings.allViews"),
    "trap": ("Name addresses that are not traps", "crawlSettings.notTrap"),
    "out_of_scope": ("Go further", "crawlSettings.scope"),
}
BOTTLENECKS = {
    "politeness": ("Politeness", "The crawl pauses between requests, and for longer after errors or slow answers."),
    "network": ("The network", "Most of the time goes on waiting for the sites to answer."),
    "cpu": ("The processor", "Pages arrive as fast as this computer can read them."),
    "rendering": ("The browser", "Most of the time goes on running the pages' scripts."),
    "disk": ("The disk", "Pages arrive faster than the disk can store them."),
}
# Each outcome's name and its colour's.
OUTCOMES = {
    "fetched": ("Fetched", "good"),
    "redirect": ("Redirected", "info"),
    "http_error": ("Error page", "bad"),
    "network_error": ("No answer", "bad"),
    "blocked": ("Barred by robots.txt or a wall", "warn"),
    "refused": ("Private address", "warn"),
    "trap": ("Endless trap", "warn"),
    "invalid": ("Malformed", "warn"),
    "skipped": ("Skipped", "quiet"),
    "out_of_scope": ("Out of scope", "quiet"),
    "queued": ("Queued", "accent"),
}
_PARTS = {"subject": "On the subject", "entity": "Name", "application": "Kind of site"}


def ending(status: Any) -> str | None:
    """Why the crawl stopped."""
    if status.stop_reason == "complete" and not status.complete:
        return "It has tried everything in reach, but some of it is missing."
    return STOP_REASONS.get(status.stop_reason) or status.error


def state_name(state: str) -> str:
    return STATES.get(state, state.capitalize())


def part_name(label: str) -> str:
    """A part of a score."""
    kind, _, which = label.partition(" ")
    return _PARTS.get(kind, kind.capitalize()) + (which and f": {which}")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def gap(gap: Any) -> str:
    """Of the remedies, only continuing needs no command line."""
    return sentence(gap.description if gap.remedy and (gap.remedy.option or gap.remedy.see) else str(gap))


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.{int(count < 99.95 and unit != 'B')}f} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def duration(seconds: float) -> str:
    for unit, length, next_unit, part in (("d", 86400, "h", 3600), ("h", 3600, "min", 60), ("min", 60, "s", 1)):
        if seconds >= length:
            rest = int(seconds % length // part)
            return f"{int(seconds // length)} {unit}" + (f" {rest} {next_unit}" if rest else "")
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


def rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def moment(timestamp: str | float) -> str:
    when = datetime.fromisoformat(timestamp) if isinstance(timestamp, str) else datetime.fromtimestamp(timestamp, UTC)
    return f"{when.day} {when:%b %Y, %H:%M} UTC"


def bare(url: str) -> str:
    return re.sub(r"^https?://", "", url)


def setting(value: Any) -> str:
    """A value from a spec."""
    if isinstance(value, dict):
        parts = (f"weight {part:g}" if key == "weight" else setting(part) for key, part in value.items())
        return ", ".join(parts)
    if isinstance(value, list):
        return "; ".join(map(setting, value))
    if value is None or isinstance(value, bool):
        return {None: "not set", True: "on", False: "off"}[value]
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
