"""The crawler's terms and numbers, as someone who has never seen a terminal would say them."""

import math
import re
import time
from datetime import UTC, datetime
from typing import Any

STATES = {"new": "Not started", "waiting": "Scheduled", "interrupted": "Stopped", "changed": "Ready to continue"}
STATES |= {"limited": "At its limit", "held": "Held up", "watching": "Watching"}
STOP_REASONS = {
    "complete": "Everything in reach has been fetched.",
    "max_time": "It reached its time limit. Continue for another run of that length.",
    "budget": "This refresh has made all its requests. Later ones reach the rest.",
    "end_date": "Its end date has passed.",
    "hosts_unavailable": "The sites that are left do not answer, have put up a wall, or asked to be left alone.",
    "interrupted": "It was interrupted. Nothing is lost: continue when you like.",
    "stopped": "It was stopped on request. Continue when you like.",
    "killed": "The crawler ended abruptly. What it fetched is safe: continue when you like.",
    "seeds_failed": "None of the starting addresses could be fetched.",
}
BOTTLENECKS = {
    "politeness": ("Politeness", "The crawl pauses between its requests to a site."),
    "crawl_delay": ("The site's wish", "Its robots.txt asks for pauses between requests."),
    "retry_after": ("The site's wish", "It asked for a wait before the next request."),
    "errors": ("Errors", "A site that fails, or shows a wall, is given ever longer rests."),
    "slow_answers": ("A slow site", "It is given rests, since its answers have become slow."),
    "network": ("The network", "Most of the time goes on waiting for the sites to answer."),
    "cpu": ("The processor", "Pages arrive as fast as this computer can read them."),
    "rendering": ("The browser", "Most of the time goes on running the pages' scripts."),
    "disk": ("The disk", "Pages arrive faster than the disk can store them."),
}
OUTLOOKS = {
    "about": "At the pace of late, and unless many more pages turn up.",
    "at_most": "If the pace holds. It may well end sooner.",
    "early": "It has not run for long enough to tell.",
    "growing": "It still finds new addresses as it goes.",
    "uneven": "Its pace changes too much to tell.",
    "held": "That depends on the sites that hold it up.",
    "paused": "The clock stands still until you resume.",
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
_ROUNDING = ((60, 5), (300, 30), (3600, 60), (86400, 600), (math.inf, 3600))  # seconds below which, and to which
_PARTS = {"subject": "On the subject", "entity": "Name", "application": "Kind of site"}


def ending(status: Any) -> str | None:
    """Why the crawl stopped."""
    if status.stop_reason == "complete" and not status.complete:
        return "It has tried everything in reach, but some of it is missing."
    if status.stop_reason in ("max_pages", "max_total_bytes", "max_known_urls"):
        return "It reached its limit."
    return STOP_REASONS.get(status.stop_reason) or status.error


def standing(status: Any, is_steered: bool = False) -> str:
    """Its state, but a run that ended with work left is not finished. It takes a status or a row of the list."""
    said = status if isinstance(status, dict) else {name: getattr(status, name) for name in status.__struct_fields__}
    if said["state"] == "waiting" and said["next_round_at"]:
        return "watching"
    if is_steered and said["state"] in ("finished", "failed"):
        return "changed"
    if said["state"] == "finished" and (said["queued"] or said["stop_reason"] in ("max_time", "hosts_unavailable")):
        return "held" if said["stop_reason"] in ("hosts_unavailable", "offline") else "limited"
    return str(said["state"])


def bottleneck(status: Any) -> tuple[str, str]:
    """What holds a site up now counts for more than the run's average."""
    waits_for = status.waits_for
    if status.holds and status.bottleneck == "politeness":
        waits_for = "retry_after" if status.holds[0].asked_until else "errors"
    return BOTTLENECKS.get(waits_for) or BOTTLENECKS[status.bottleneck]


def outlook(progress: Any) -> str:
    """No more exact than an estimate can be."""
    if (seconds := progress.seconds_left) is None:
        return "Paused" if progress.outlook == "paused" else "The end is not yet in sight"
    step = next(step for below, step in _ROUNDING if seconds < below)
    left = duration(step * math.ceil(seconds / step) or step)
    return f"About {left} left" if progress.outlook == "about" else f"At most {left} left"


def since(timestamp: float) -> str:
    return duration(max(1, round(time.time() - timestamp)))


def until(timestamp: float) -> str:
    return duration(max(1, round(timestamp - time.time())))


def state_name(state: str) -> str:
    return STATES.get(state, state.capitalize())


def part_name(label: str) -> str:
    """A part of a score."""
    kind, _, which = label.partition(" ")
    return _PARTS.get(kind, kind.capitalize()) + (which and f": {which}")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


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
