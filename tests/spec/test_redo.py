"""What a change of spec makes a crawl do again."""

import pytest

from gossamer.spec.options import build_spec
from gossamer.spec.redo import Redo, redo_after

RANK, JUDGE = Redo.RANK, Redo.RANK | Redo.JUDGE
READ, RENDER = JUDGE | Redo.READ, JUDGE | Redo.RENDER


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        ({}, {}, RANK),
        ({}, {"topic": "tea", "entity": "Ada", "language": "en", "pattern": "*a*", "application": "blog"}, RANK),
        ({}, {"min_score": 0.5, "max_pages": 5, "max_time": 5, "max_total_bytes": 5}, RANK),
        ({}, {"keyword": "tea", "period": 2, "analysis": "audit", "campaign": "urn:a:b"}, RANK),
        ({}, {"start_date": "2031-01-01", "end_date": "2031-02-01"}, RANK),
        ({}, {"max_depth": 1}, JUDGE),
        ({"exclude": "*.pdf"}, {"exclude": None}, JUDGE),
        ({}, {"assets": True}, READ),
        ({}, {"check_assets": True}, READ),
        ({"check_assets": True}, {"assets": True}, READ),
        ({"assets": True}, {"check_assets": True}, JUDGE),
        ({"assets": True}, {"assets": False, "check_assets": True}, JUDGE),
        ({}, {"probe_not_found": True}, READ),
        ({"probe_not_found": True}, {"probe_not_found": False}, JUDGE),
        ({}, {"sitemaps": True}, READ),
        ({"only_listed": "feeds"}, {"only_listed": "sitemaps"}, READ),
        ({"only_listed": "feeds"}, {"sitemaps": True}, JUDGE),
        ({"only_listed": "feeds"}, {"only_listed": None}, JUDGE),
        ({"only_listed": "feeds", "sitemaps": True}, {"only_listed": None}, READ),
        ({}, {"render": "auto"}, RENDER),
        ({"render": "always"}, {"render": "auto"}, RENDER),
        ({"render": "auto"}, {"render": "never"}, JUDGE),
        ({"render": "auto", "assets": True}, {"delay": 2}, JUDGE),
    ],
)
def test_a_changed_option(before, change, expected):
    old = build_spec(None, ["example.org"], before)
    assert redo_after(old, build_spec(old, [], change)) == expected


def test_a_new_seed_widens_the_scope():
    old = build_spec(None, ["example.org"], {})
    assert redo_after(old, build_spec(old, ["example.net"], {})) == JUDGE
