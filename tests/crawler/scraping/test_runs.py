"""Scrapers that fail, are killed, are mended, and run on several workers."""

import asyncio
import random
import signal
import subprocess
import time

import pytest
from core_sites import archived_pages, page
from shops import by_price, listing, name_of, products, shop
from support import GOSSAMER, eventually, run

import gossamer
from gossamer.testing import Response, Server


def gaps(done):
    return {gap.kind: gap.count for gap in done.status().gaps}


def failing_on(prices):
    def first(page):
        yield from (page.follow(link, second, listed=link.text) for link in page.document.select("h2 a"))
        yield from map(page.follow, page.links_in("a.next"))

    def second(page):
        price = int(page.document.select_one("b").text)
        yield {"listed": page.data["listed"], "price": price}
        if price in prices:
            raise KeyError(f"odd \x1b[2J{price}")

    return first


def test_an_exception_fails_its_page_until_the_handler_is_mended(tmp_path):
    with Server(shop()) as site:
        for _ in range(2):  # six failures in a row, if the known ones counted
            done = gossamer.scrape(site.url(), failing_on({1, 3, 5, 7, 9, 11}), tmp_path, delay=0)
            assert list(done) == products()[::2] and gaps(done) == {"handler": 6} and not done.status().complete
        assert "KeyError" in done.why(site.url("/p/3"))["reason"]
        log = (tmp_path / "critical.log").read_text()
        assert f"second failed on {site.url('/p/3')}" in log and "raise KeyError" in log and "\x1b" not in log
        site.requests.clear()
        done = gossamer.scrape(site.url(), failing_on(()), tmp_path, delay=0)
    assert list(done) == products() and len(done) == 12 and done.status().complete and not site.requests


@pytest.mark.parametrize(("broken_from", "most"), [(0, 12), (20, 85)])
def test_a_broken_scraper_is_stopped(tmp_path, broken_from, most):
    with Server(shop(20, 10)) as site:
        with pytest.raises(gossamer.GossamerError, match=r"second failed on 50? pages in a row: KeyError"):
            gossamer.scrape(site.url(), failing_on(range(broken_from, 200)), tmp_path, delay=0)
        assert len(site.requests) < most and gossamer.open(tmp_path).status().stop_reason == "errors"
        assert by_price(gossamer.scrape(site.url(), failing_on(()), tmp_path, delay=0)) == products(200)


def with_reviews(page):
    yield from (page.follow(link, reviewed) for link in page.document.select("h2 a")[:2])


def reviewed(page):
    yield {"name": page.title}
    yield page.follow(f"{page.url}/reviews", review)


def review(page):
    yield {"review": page.text}


def test_offline_makes_no_request_and_lists_what_it_lacks(tmp_path):
    reviews = {f"/p/{n}/reviews": f"<p>Good {n}" for n in range(2)}
    with Server(shop() | reviews) as site:
        gossamer.scrape(site.url(), failing_on({2}), tmp_path, delay=0, max_pages=10)
        site.requests.clear()
        done = gossamer.scrape(site.url(), with_reviews, tmp_path, offline=True, max_pages=None)
        assert list(done) == [{"name": name_of(0)}, {"name": name_of(1)}] and not site.requests
        assert list(done.lacking()) == [{"method": "GET", "url": site.url(path)} for path in reviews]
        assert done.status().stop_reason == "offline" and [gap.kind for gap in done.status().gaps if gap.missing] == [
            "queued"
        ]
        assert len(gossamer.scrape(site.url(), with_reviews, tmp_path)) == 4 and site.targets == [*reviews]
        assert by_price(gossamer.scrape(site.url(), listing, tmp_path, offline=True)) == products(8)
        assert by_price(gossamer.scrape(site.url(), listing, tmp_path)) == products()
    assert len(archived_pages(tmp_path)) == len(set(archived_pages(tmp_path))) == 17


def test_a_wall_gives_no_items_and_a_later_run_gets_them(tmp_path):
    routes = shop(2, 6)
    challenge = Response(403, {"cf-mitigated": "challenge"}, "<b>99</b>")
    with Server(routes | {f"/p/{n}": challenge for n in (10, 11)}) as site:
        done = gossamer.scrape(site.url(), listing, tmp_path, delay=0)
        assert list(done) == products(10) and gaps(done) == {"wall": 2}
        site.routes |= routes
        assert list(gossamer.scrape(site.url(), listing, tmp_path)) == products()


def test_a_walls_first_page_is_taken_back_though_its_handler_still_waits(tmp_path):
    async def slow(page):
        await asyncio.sleep(0.3)
        return {"title": page.title}

    notice = "<title>Shop</title><p>We are down for maintenance, and will be back soon."
    with Server(shop(1, 3) | {"/p/1": notice, "/p/2": notice}) as site:
        done = gossamer.scrape([site.url(f"/p/{n}") for n in range(3)], slow, tmp_path, delay=0)
    assert list(done) == [{"title": name_of(0)}] and gaps(done) == {"wall": 2}


def test_a_page_that_is_fetched_again_replaces_its_items(tmp_path):
    def rows(page):
        return [{"row": each.text} for each in page.document.select("li")]

    with Server({"/": "".join(f"<li>{n:04}</li>" for n in range(1000))}) as site:
        cut = gossamer.scrape(site.url(), rows, tmp_path, delay=0, max_bytes=1300)
        assert len(cut) == 100 and gaps(cut) == {"max_bytes": 1}
        done = gossamer.scrape(site.url(), rows, tmp_path, max_bytes=20_000)
    assert len(done) == len(list(done)) == 1000


def test_after_a_repair_the_items_come_from_the_archive(tmp_path):
    with Server(shop()) as site:
        done = gossamer.scrape(site.url(), listing, tmp_path, delay=0)
        (tmp_path / "shards/000/state.sqlite").write_bytes(b"damaged" * 1000)
        site.requests.clear()
        assert done.verify(repair=True).repaired and not done.status().complete
        assert list(gossamer.scrape(site.url(), listing, tmp_path)) == products() and not site.requests


SCRAPER = """
import time

def listing(page):
    for link in page.document.select("h2 a"):
        yield page.post(link, detail, form={"a": 1}, listed=link.text)
    yield from map(page.follow, page.links_in("a.next"))

def detail(page):
    time.sleep(0.01)
    yield {"listed": page.data["listed"], "price": int(page.document.select_one("b").text)}
    yield {"listed": "the same for all", "price": -1}
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_each_item_is_there_once_after_kills(tmp_path, workers):
    """The lists are on one site and the products on another, so that with two workers every call is mailed."""
    (tmp_path / "shop.py").write_text(SCRAPER)
    routes, chance = shop(25, 10), random.Random(workers)
    with Server(routes, address="127.0.0.2") as store:
        lists = {path: body.replace('"/p/', f'"{store.origin}/p/') for path, body in routes.items()}
        with Server(lists) as site:
            options = [
                "shop.py",
                site.url(),
                "--allow",
                "127.0.0.2",
                "--allow-private",
                "--delay",
                "0",
                "--workers",
                workers,
            ]
            for _ in range(3):
                asked = len(store.requests) + chance.randrange(30, 140)
                with subprocess.Popen([*GOSSAMER, "scrape", "-q", *map(str, options)], cwd=tmp_path) as process:
                    eventually(lambda: len(store.requests) >= asked or process.poll() is not None)  # noqa: B023
                    time.sleep(chance.random() / 10)
                    process.send_signal(signal.SIGKILL)
            run("scrape", *options, cwd=tmp_path)
    done = gossamer.open(tmp_path / "scrape-shop")
    assert by_price(done.items()) == [{"listed": "the same for all", "price": -1}] * 250 + products(250)
    assert done.status().items == 500 and done.status().workers == workers and done.verify().ok


def test_handlers_that_cannot_be_copied_are_refused_only_for_several_workers(tmp_path):
    def first(page):
        yield {"line": log.write("a")}

    with Server({"/": page()}) as site, (tmp_path / "log").open("w") as log:
        with pytest.raises(gossamer.UsageError, match="cannot be copied"):
            gossamer.scrape(site.url(), first, tmp_path / "out", workers=2, allow=["127.0.0.2"])
        assert list(gossamer.scrape(site.url(), first, tmp_path / "out", delay=0)) == [{"line": 1}]


def test_a_changed_scraper_starts_afresh_if_it_has_no_items_and_else_is_warned_of(tmp_path, caplog):
    def typed_at_a_prompt(selector):
        names = {"__name__": "__main__"}
        exec(f"def parse(page): yield from ({{'t': each.text}} for each in page.document.select({selector!r}))", names)
        return names["parse"]

    with Server(shop()) as site:
        assert not list(gossamer.scrape(site.url(), typed_at_a_prompt("h3"), tmp_path, delay=0))
        site.requests.clear()
        for seeds in (site.url(), ()):
            assert len(gossamer.scrape(seeds, typed_at_a_prompt("h2"), tmp_path)) == 4
        assert not site.requests and not caplog.text
        assert len(gossamer.scrape(site.url("/p/1"), typed_at_a_prompt("h1"), tmp_path)) == 5
    assert "code has changed" in caplog.text and f"earlier seeds, such as {site.url()}," in caplog.text
