"""How far a run has got, and how long it has to go if that can be told from its latest stretch."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from gossamer.crawler.status import Status, revisited
from gossamer.crawler.timeline import Sample
from gossamer.spec.model import CrawlSpec
from gossamer.store.rows import Revisit
from gossamer.workspace.campaign import Campaign

_LEAST_SECONDS, _MOST_SECONDS, _LEAST_STEPS = 6.0, 120.0, 10  # of a stretch that says something
_FEW = 0.25  # URLs found, or skipped, for each one that is asked for
_UNEVEN = 2.0  # between the paces of a stretch's halves
_HOSTS_LOOKED_AT = 200

Outlook = Literal["about", "at_most", "early", "growing", "uneven", "held", "paused"]


class Progress(NamedTuple):
    outlook: Outlook
    done: int
    goal: int  # as far as it is known
    seconds_left: float | None = None  # with the outlooks `about` and `at_most`


def progress(campaign: Campaign, status: Status, samples: Sequence[Sample]) -> Progress:
    return estimate(status, campaign.crawl.spec, samples, lambda: _longest_queue(campaign))


def estimate(status: Status, spec: CrawlSpec, samples: Sequence[Sample], least_left: Callable[[], float]) -> Progress:
    """`least_left` gives the seconds that politeness alone needs for the queue."""
    settings, done = spec.crawl_settings, status.pages
    room = math.inf if settings.max_pages is None else max(settings.max_pages - done, 0)
    due = status.revisits.get(Revisit.DUE, 0)
    waiting, goal = status.queued, done + int(min(status.queued, room))
    if status.round > 1:  # the page limit holds back only new pages, and ends no round
        done, waiting, room = revisited(status), due + int(min(status.queued - due, room)), math.inf
        goal = done + waiting
    if status.state == "paused":
        return Progress("paused", done, goal)

    stretch = _latest_stretch(status, samples)
    outlook: Outlook = "held" if status.holds else "early" if not stretch else "growing"
    outlook = "uneven" if outlook == "growing" and not _is_even(stretch) else outlook
    expected = math.inf
    may_end_sooner = any((settings.max_total_bytes, settings.max_known_urls, due and settings.refresh_budget))
    if outlook == "growing":
        first, last = stretch[0], stretch[-1]
        seconds, steps, shrunk = last.seconds - first.seconds, last.steps - first.steps, first.waiting - last.waiting
        if shrunk >= (1 - _FEW) * steps and not spec.api_crawl_spec.keywords:
            expected = max(waiting * seconds / min(shrunk, steps), least_left() * waiting / (status.queued or 1))
            may_end_sooner |= shrunk > (1 + _FEW) * steps  # part of the queue is skipped, which takes no time
        else:
            may_end_sooner |= waiting < room  # it may run dry before the limit
        if last.pages > first.pages:
            expected = min(expected, room * seconds / (last.pages - first.pages))

    latest = min((settings.max_time or math.inf) - status.seconds, (spec.ends_at or math.inf) - time.time())
    if expected < latest:
        return Progress("at_most" if may_end_sooner else "about", done, goal, expected)
    return Progress("at_most", done, goal, max(latest, 0.0)) if latest < math.inf else Progress(outlook, done, goal)


def _latest_stretch(status: Status, samples: Sequence[Sample]) -> Sequence[Sample]:
    """The last third of this run, within bounds. Empty while too little has happened."""
    if not samples:
        return ()
    last, least = samples[-1], min(max(status.seconds / 3, _LEAST_SECONDS), _MOST_SECONDS)
    for start in reversed(range(len(samples) - 2)):
        seconds = last.seconds - samples[start].seconds
        if seconds >= status.seconds - 1:
            break
        if seconds >= least and last.steps - samples[start].steps >= _LEAST_STEPS:
            return samples[start:]
    return ()


def _is_even(stretch: Sequence[Sample]) -> bool:
    first, last = stretch[0], stretch[-1]
    middle = min(stretch[1:-1], key=lambda sample: abs(2 * sample.seconds - first.seconds - last.seconds))
    paces = [
        (end.steps - start.steps) / (end.seconds - start.seconds) for start, end in ((first, middle), (middle, last))
    ]
    return max(paces) <= _UNEVEN * min(paces)


def _longest_queue(campaign: Campaign) -> float:
    """Hosts run side by side, so the pace falls as they finish, and the one with the most to do ends the run."""
    with campaign.crawl._reading() as reader:
        query = f"SELECT id, delay FROM hosts WHERE waiting NOT NULL ORDER BY delay DESC LIMIT {_HOSTS_LOOKED_AT}"
        hosts = [(shard, host, delay) for shard in reader.shards for host, delay in shard.db.execute(query) if delay]
        return max((float(delay * shard.requests_waiting(host)) for shard, host, delay in hosts), default=0.0)
