"""A refresh with a budget spends it where change is likely, and leaves nothing out for ever."""

import itertools
from collections import Counter

import pytest
from archive_sites import article, crawl, tagged, typed

from gossamer.testing import Server

PATHS = [f"/{number}" for number in range(39)]


@pytest.fixture
def site():
    with Server({"/": tagged(article("home", *PATHS))} | {path: tagged(article(path)) for path in PATHS}) as server:
        yield server


def spend(site, watched, budget, **options):
    """What a round asked for, and the changes that it found."""
    asked = len(site.requests)
    found = {
        row["url"].removeprefix(site.origin): row["change"] for row in watched.refresh(budget=budget, **options).diff()
    }
    targets = [target for target in site.targets[asked:] if target != "/robots.txt"]
    assert len(targets) <= budget
    return targets, found


def test_history_leads_to_what_changes_and_noise_does_not_and_nothing_starves(site, tmp_path):
    lively, clocks = {"/7", "/21", "/33"}, {"/8", "/22", "/34"}
    watched, late, ever = crawl(site.url(), tmp_path), Counter(), set()
    for number in range(16):
        site.routes |= {path: tagged(article(f"{path} in week {number}")) for path in lively}
        site.routes |= {path: tagged(article(path, footer=f"{number} visitors")) for path in clocks}
        targets, _ = spend(site, watched, 8)
        ever.update(targets)
        late.update(set(targets) if number >= 10 else ())
    assert ever == {"/", *PATHS}
    assert min(late[path] for path in lively) == 6 and max(late[path] for path in clocks) <= 2
    assert {gap.kind: gap.count for gap in watched.status().gaps if gap.missing} == {"deferred": 40 - len(set(targets))}


def test_pages_that_always_change_do_not_take_the_whole_budget(site, tmp_path):
    site.routes["/"] = tagged(article("home", *PATHS[:3]))
    watched, ever = crawl(site.url(), tmp_path), set()
    for number in range(20):
        site.routes["/"] = tagged(article(f"home in week {number}", *PATHS[:3]))
        ever.update(spend(site, watched, 1)[0])
    assert ever == {"/", *PATHS[:3]}


@pytest.mark.parametrize("kind", ["sitemap", "feed"])
def test_the_dates_of_a_list_steer_the_same_round(site, tmp_path, kind):
    def listing(edited=()):
        dates = {site.url(path): "2031-05-01T10:00:00Z" if path in edited else "2020-01-01T00:00:00Z" for path in PATHS}
        if kind == "sitemap":
            urls = "".join(f"<url><loc>{url}</loc><lastmod>{date}</lastmod></url>" for url, date in dates.items())
            return typed("text/xml", f"<urlset>{urls}</urlset>")
        entries = "".join(
            f'<entry><link href="{url}"/><updated>{date}</updated></entry>' for url, date in dates.items()
        )
        return typed("text/xml", f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>')

    site.routes[f"/{kind}.xml"] = listing()
    watched, edited = crawl(site.url(), tmp_path, sitemaps=True, per_host=8), PATHS[20:26]
    site.routes |= {path: tagged(article("an edit of" + path)) for path in edited} | {f"/{kind}.xml": listing(edited)}
    first = spend(site, watched, 6)[1]
    assert len(first) == 5  # the list itself takes one request
    assert first | spend(site, watched, 6)[1] == dict.fromkeys(edited, "changed")


def test_new_pages_share_the_budget_and_are_added_whenever_they_are_reached(site, tmp_path):
    watched, news = crawl(site.url(), tmp_path, per_host=1), [f"/new/{number}" for number in range(5)]
    site.routes |= {"/": tagged(article("home", *PATHS, *news))} | {path: article(path) for path in news}
    first = spend(site, watched, 6)[1]
    assert (list(first.values()).count("added"), watched.status().stop_reason) == (3, "budget")
    assert first | spend(site, watched, 6)[1] == {"/": "changed"} | dict.fromkeys(news, "added")


def test_noise_that_a_spent_budget_let_pass_once_is_not_believed_for_ever(site, tmp_path):
    visits = itertools.count()
    site.routes["/"] = lambda _: article(f"visita {next(visits)}", *PATHS[:3])
    watched = crawl(site.url(), tmp_path)
    assert [spend(site, watched, budget)[1] for budget in (1, 3, 3)] == [{"/": "changed"}, {}, {}]


def test_the_budget_is_exact_over_shards(site, tmp_path):
    with Server(dict(site.routes), address="127.0.0.2") as other:
        watched = crawl([site.url(), other.url()], tmp_path, shards=2)
        before = len(site.requests) + len(other.requests)
        watched.refresh(budget=9)
        assert len(site.requests) + len(other.requests) - before == 9 + 2  # and each one's robots.txt
