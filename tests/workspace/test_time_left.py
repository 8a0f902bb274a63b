"""The time left is given only where the latest stretch of a run supports it."""

import pytest

from gossamer.crawler.causes import Hold
from gossamer.crawler.status import Status
from gossamer.crawler.timeline import Sample
from gossamer.spec.options import build_spec
from gossamer.workspace.progress import estimate

HOLD = Hold(host="a", cause="timeout", reason="", since=0, failures=2, asked_until=None, next_try=1)


def told(queue, fetched=lambda second: 2 * second, seconds=60, politeness=0.0, holds=(), **options):
    """Of a run whose queue and pages are these functions of time."""
    samples = [
        Sample(at, fetched(at), {"fetched": fetched(at), "queued": queue(at)}, None) for at in range(seconds + 1)
    ]
    status = Status(state="running", seconds=seconds, pages=fetched(seconds), queued=queue(seconds), holds=[*holds])
    found = estimate(status, build_spec(None, ["example.org"], options), samples, lambda: politeness)
    return found.outlook, found.seconds_left


def draining(second):
    return 1000 - 2 * second


def growing(second):
    return 5 * second


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ({"queue": draining}, ("about", 440)),
        ({"queue": draining, "politeness": 3000}, ("about", 3000)),
        ({"queue": draining, "max_pages": 200}, ("about", 40)),
        ({"queue": draining, "max_time": 100}, ("at_most", 40)),
        ({"queue": draining, "max_total_bytes": 100}, ("at_most", 440)),
        ({"queue": draining, "seconds": 4}, ("early", None)),
        ({"queue": draining, "holds": [HOLD]}, ("held", None)),
        ({"queue": draining, "fetched": lambda second: min(2 * second, 100)}, ("uneven", None)),
        ({"queue": lambda second: 1000 - 10 * second}, ("at_most", 200)),
        ({"queue": growing}, ("growing", None)),
        ({"queue": lambda second: 10}, ("growing", None)),
        ({"queue": growing, "max_pages": 400}, ("about", 140)),
        ({"queue": growing, "max_pages": 10_120}, ("at_most", 5000)),
    ],
)
def test_the_time_left(run, expected):
    assert told(**run) == expected


def test_a_round_does_not_count_on_pages_that_the_limit_holds_back():
    samples = [Sample(at, 200, {"fetched": 200, "queued": 5000}, None, 2 * at, 200 - 2 * at) for at in range(61)]
    status = Status(state="running", seconds=60, round=2, pages=200, queued=5080, revisits={"due": 80, "same": 120})
    spec = build_spec(None, ["example.org"], {"max_pages": 200})
    assert estimate(status, spec, samples, lambda: 5080 * 0.5) == ("about", 120, 200, 40)
