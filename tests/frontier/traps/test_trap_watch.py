import calendar
import datetime
import itertools
import random
import re
from types import SimpleNamespace
from urllib.parse import parse_qsl, quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trap_crawl import ORDERS, ORIGIN, crawl

from gossamer.frontier.traps.watch import TrapWatch

WORDS = ["".join(letters) for letters in itertools.product("bdgklmst", "aeiou", "nrl", "aeo")]
ARTICLES = [f"/stories/{word}" for word in WORDS[:20]]
FILTERS = {name: [name + end for end in "abcde"] for name in ("colour", "size", "brand", "fabric", "fit", "season")}
chance = random.Random()
every_order = pytest.mark.parametrize("order", ORDERS)


@pytest.fixture(autouse=True)
def seeded():
    chance.seed(0)


def prose(key, words=40):
    return " ".join(random.Random(key).choices(WORDS, k=words))


def numbers(target):
    return [int(number) for number in re.findall(r"(?:(?<=[=/])-)?\d+", target)]


def token():
    return f"{chance.getrandbits(128):032x}"


def noise():
    clock = datetime.datetime.fromtimestamp(chance.randrange(2 * 10**9), datetime.UTC)
    return f"<p>Made {clock:%A %d %B %Y, %H:%M:%S} in {chance.random():.4f} s for visitor {token()}</p>"


def with_articles(entry, trap):
    def site(target):
        if target == "/":
            return "Welcome", [entry, *ARTICLES]
        return (prose(target), ["/"]) if target in ARTICLES else trap(target)

    return site


def years(target):
    [year] = numbers(target)
    return f"Year {year}", [f"/cal?year={year - 1}", f"/cal?year={year + 1}"]


def named_months(target):
    _, _, year, name = target.split("/")
    month = int(year) * 12 + list(calendar.month_name).index(name.title()) - 1
    links = [f"/events/{m // 12}/{calendar.month_name[m % 12 + 1].lower()}" for m in (month - 1, month + 1)]
    grid = calendar.HTMLCalendar().formatmonth(int(year), month % 12 + 1)
    return grid + noise(), [*links, f"/login?next={quote(target, safe='')}"]


def months_and_days(target):
    year, month, *day = numbers(target)
    if day:
        return f"Nothing on {year}-{month:02}-{day[0]:02}", [f"/cal/{year}/{month}/"]
    near = [f"/cal/{m // 12}/{m % 12 + 1}/" for m in (year * 12 + month - 2, year * 12 + month)]
    return f"Month {month}", [*(f"/cal/{year}/{month}/{day}" for day in range(1, 29)), *near]


def dates(target):
    day = datetime.date(*numbers(target))
    links = [f"/agenda?view=day&date={day + datetime.timedelta(step)}" for step in (-7, -1, 1, 7)]
    return f"{day:%A, %B %d %Y}<p>{'Choir practice' if day.weekday() == 2 else 'No events'}" + noise(), links


def counter(target):
    [n] = numbers(target)
    pager = "".join(f"<b>{n + step}</b>" for step in range(10))
    return f"Page {n} of many {pager}{noise()}<p>{prose(chance.randrange(10), 8)}", [f"/n/{n + 1}", f"/n/{n + 2}"]


def two_shapes(target):
    [n] = numbers(target)
    return f"Step {n}", [f"/pong/{n}" if "ping" in target else f"/ping/{n + 1}"]


def products(key):
    shown = random.Random(key).sample(WORDS[:60], 10)
    return "".join(f"<li>{name}" for name in shown), [f"/product/{name}" for name in shown]


def shop(links_from):
    def site(target):
        if target.startswith("/product/"):
            return prose(target), []
        text, links = products(target)
        return f"Showing {target}<ul>{text}</ul>", links + links_from(target)

    return site


def query_facets(target):
    chosen = dict(parse_qsl(target.partition("?")[2]))
    return [f"/shop?{urlencode(sorted({**chosen, n: v}.items()))}" for n, values in FILTERS.items() for v in values]


def path_facets(target, arrange=list):
    chosen = target.split("/")[2:]
    free = [value for name, values in FILTERS.items() if name not in target for value in values]
    return ["/shop/" + "/".join(arrange([*chosen, value])) for value in free]


TRAPS = {
    "years": ("/cal?year=2020", years, "endless calendar or counter: /cal?year={n}", 60),
    "named months": (
        "/events/2020/may",
        lambda target: ("Log in", []) if "login" in target else named_months(target),
        "/events/{n}/{month}",
        180,
    ),
    "months and days": ("/cal/2020/5/", months_and_days, "/cal/{n}/{n}/", 1100),
    "dates": ("/agenda?view=day&date=2020-05-01", dates, "date={n}-{n}-{n}", 100),
    "counter": ("/n/1", counter, "/n/{n}", 120),
    "large pages": ("/cal?year=2020", lambda t: (prose(0, 4000) + noise(), years(t)[1]), "/cal?year={n}", 70),
    "two shapes": ("/ping/1", two_shapes, "ng/{n}", 120),
    "timestamps": ("/now?t=1", lambda _: (noise(), [f"/now?t={chance.randrange(10**9)}"]), "/now?t={n}", 60),
    "random tokens": ("/x/1", lambda _: (noise(), [f"/x/{token()}", f"/x/{token()}"]), "/x/{id}", 70),
    "nested queries": ("/in?to=a", lambda t: ("Log in", [f"/in?to={t[7:]}{c}" for c in "ab"]), "/in?to=*", 160),
    "relative links": ("/t/", lambda _: ("Lost", ["lib/doc/", "www.other.test/terms/"]), "segments: /t/**", 50),
    "many relative links": ("/t/", lambda t: (f"No {t}", [f"{word}/" for word in WORDS[:8]]), "/t/", 400),
    "query facets": ("/shop", shop(query_facets), "facet combinations: /shop?*&*", 400),
    "fixed facets": ("/shop?" + "&".join(f"{name}=any" for name in FILTERS), shop(query_facets), "/shop?", 500),
    "path facets": ("/shop", shop(path_facets), "facet combinations: /shop/", 1500),
    "sorted path facets": ("/shop", shop(lambda t: path_facets(t, sorted)), "facet combinations: /shop/", 3000),
}


# Depth-first, reordered path segments show too late to be quick: the manual lists this limit.
@pytest.mark.parametrize(("name", "order"), sorted({*itertools.product(TRAPS, ORDERS)} - {("path facets", "depth")}))
def test_a_trap_ends_and_is_named_and_the_articles_are_kept(name, order):
    entry, trap, shape, limit = TRAPS[name]
    result = crawl(with_articles(entry, trap), order, limit)
    assert any(shape in found for found in result.traps), result.traps
    assert set(ARTICLES) <= set(result.pages)


@pytest.mark.parametrize("name", ["dates", "query facets", "relative links"])
def test_storing_and_loading_after_every_page_changes_nothing(name):
    def pages(reload):
        chance.seed(0)
        return crawl(with_articles(*TRAPS[name][:2]), limit=2000, reload=reload).pages

    assert pages(reload=True) == pages(reload=False)


@every_order
@pytest.mark.parametrize(
    "form", ["/{page}?k=1&visit={id}", "/s/{id}/{page}", "/{page};ticket={id}", "/(S({id}))/{page}"]
)
@pytest.mark.parametrize("size", [3, 300])
def test_session_ids_are_cut_and_every_page_is_still_fetched(form, size, order):
    def site(target):
        at = next((WORDS.index(word) for word in re.findall(r"[a-z]+", target) if word in WORDS), 0)
        near = {0, (at + 1) % size, (2 * at + 2) % size, at // 2}
        return prose(at) + noise(), [form.format(page=WORDS[other], id=token()) for other in sorted(near)]

    result = crawl(site, order, limit=size + 200)
    assert {word for page in result.pages for word in re.findall(r"[a-z]+", page)} >= set(WORDS[:size])
    assert any(trap.startswith("session id") for trap in result.traps)


def archive(text, size, address="/article/{}".format, lists=False, chained=True):
    index = {address(n): n for n in range(size)}

    def site(target):
        if target == "/":
            return "Archive", ["/page/0"] * lists + [address(0)]
        if target.startswith("/page/"):
            [page] = numbers(target)
            shown = range(page * 10, page * 10 + 10)
            following = [f"/page/{page + 1}"] * (shown.stop < size)
            return "".join(f"<li>Article {n}" for n in shown), [*map(address, shown), *following]
        n = index[target]
        return f"<h1>Article {n}</h1>{text(n)}", [address(m) for m in (n - 1, n + 1) if chained and 0 <= m < size]

    return site, 1 + size + lists * size // 10


def dated(n):
    return f"/{datetime.date(2001, 1, 1) + datetime.timedelta(n):%Y/%m/%d}/post"


ARCHIVES = {
    "chained": archive(prose, 5000),
    "listed": archive(prose, 5000, lists=True, chained=False),
    "short, listed and chained": archive(lambda n: prose(n, 3), 5000, lists=True),
    "dated": archive(prose, 1000, dated),
    "hashed": archive(prose, 1000, lambda n: f"/doc?id={random.Random(n).getrandbits(128):032x}"),
    "verses": archive(prose, 1000, lambda n: f"/read?book={n // 100}&chapter={n // 10 % 10}&verse={n % 10}"),
    "pictures": archive(lambda n: f'<img src="/strips/{n}.png">', 1000),
    "figures": archive(lambda n: "<td>".join(map(str, random.Random(n).sample(range(9999), 20))), 1000),
    "with a gap": archive(lambda n: "Withdrawn" if 500 < n < 700 else prose(n), 1000),
    "in another script": archive(lambda n: "".join(chr(0x4E00 + ord(c)) for c in prose(n, 4)), 1000),
}


@every_order
@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_of_distinct_articles_is_crawled_whole(name, order):
    site, size = ARCHIVES[name]
    result = crawl(site, order)
    assert (len(result.pages), result.traps) == (size, {})


def test_duplicates_alone_only_make_a_folder_stale():
    def site(target):
        if target == "/":
            return "Languages", ["/en/0", "/da/0", *(f"/same/{n}" for n in range(200))]
        [n] = numbers(target)
        return ("Same", []) if "same" in target else (prose(n), [str(min(n + 1, 199))])

    result = crawl(site)
    assert (len(result.pages), result.traps) == (601, {})
    assert [result.watch.is_stale(f"{ORIGIN}/{folder}/500") for folder in ("en", "da", "same")] == [False, True, True]


@pytest.mark.parametrize("path", ["/2020/01/01/post", "/2001/01/01/01/01/x", "/a/lib/b/lib/c/lib/d", "/0/0/0/0/0.png"])
def test_ordinary_repeats_in_a_path_are_allowed(path):
    assert TrapWatch(None).verdict(ORIGIN + path) is None


def test_the_state_stays_bounded():
    watch = TrapWatch(None)
    for n in range(5000):
        url = f"{ORIGIN}/{prose(n % 500, 1)}/{prose(n // 2, 2).replace(' ', '-')}/{n}?{prose(n, 1)}={token()}"
        links = [url + "1", url.replace("?", "/more?")]
        watch.observe(url, prose(n).encode(), SimpleNamespace(links=links), n % 2 == 0, links)
    assert len(watch.state()) < 64_000


@given(st.lists(st.text("/?&=;%.-09aZ", max_size=30), min_size=1, max_size=6), st.binary())
def test_no_url_or_body_makes_the_watch_raise(targets, body):
    watch, urls = TrapWatch(None), [f"{ORIGIN}/{target}" for target in targets]
    for url in urls * 6:
        watch.observe(url, body, SimpleNamespace(links=urls), True, urls)
    restored = TrapWatch(watch.state())
    assert [(restored.verdict(u), restored.is_stale(u)) for u in urls] == [
        (watch.verdict(u), watch.is_stale(u)) for u in urls
    ]
