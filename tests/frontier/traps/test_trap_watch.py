import base64
import calendar
import datetime
import itertools
import random
import re
import string
import uuid
from dataclasses import replace
from urllib.parse import parse_qsl, quote, urlencode

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from trap_crawl import ORDERS, ORIGIN, crawl

from gossamer.frontier.traps.watch import TrapWatch
from gossamer.web.html import read_page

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


def spelled_facets(target, form):
    return [target + form.format(name=n, value=v) for n, values in FILTERS.items() if n not in target for v in values]


def empty_results(target):
    [n] = numbers(target)
    return f"Results {n * 20 - 19} to {n * 20}", [f"/n/{n + 1}"]


def grid_with_weeks(target):
    year, month = numbers(target)
    weeks = calendar.Calendar().monthdatescalendar(year, month)
    rows = (f"<tr><th>{week[0].isocalendar().week}" + "".join(f"<td>{day.day}" for day in week) for week in weeks)
    return f"<table>{''.join(rows)}</table>", months_and_days(target)[1][-2:]


def pager_in_blocks(target):
    [n] = numbers(target)
    return "Nothing", [f"/n/{n + 1}", f"/n/{n // 10 * 10 + 11}"]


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
    "path facets": ("/shop", shop(path_facets), "facet combinations: /shop/", 500),
    "sorted path facets": ("/shop", shop(lambda t: path_facets(t, sorted)), "facet combinations: /shop/", 500),
    "joined path facets": ("/shop/all", shop(lambda t: spelled_facets(t, "+{value}")), "combinations: /shop/", 500),
    "named path facets": ("/shop/all", shop(lambda t: spelled_facets(t, "/{name}/{value}")), "ions: /shop/", 500),
    "dashed path facets": ("/shop/all", shop(lambda t: spelled_facets(t, "/{name}-{value}")), "ions: /shop/", 500),
    "empty results": ("/n/1", empty_results, "/n/{n}", 100),
    "an unknown counter": ("/n/1", lambda t: (f"Gast {chance.randrange(10**5)}", counter(t)[1]), "/n/{n}", 400),
    "a month grid with weeks": ("/cal/2020/5/", grid_with_weeks, "/cal/{n}/{n}/", 70),
    "a Chinese calendar": ("/cal?year=2020", lambda t: (f"{numbers(t)[0]}年5月没有活动", years(t)[1]), "year={n}", 70),
    "a link to a far year": ("/cal?year=2020", lambda t: ("", [*years(t)[1], "/cal?year=2040"]), "year={n}", 100),
    "a pager in blocks": ("/n/1", pager_in_blocks, "/n/{n}", 120),
}
STAMPS = {
    "hex": lambda: f"<p>Request {token()[:8]}",
    "uuids": lambda: "".join(f"<p>{uuid.UUID(token())}" for _ in range(3)),
    "base64": lambda: f"<p>Ref: {base64.urlsafe_b64encode(chance.randbytes(9)).decode()}.",
    "letters": lambda: f"<p>{''.join(chance.choices(string.ascii_lowercase, k=10))}",
    "digits": lambda: f"<p>Ticket {chance.randrange(10**5, 10**6)}",
    "fraction": lambda: f"<p>{chance.random()}",
    "hit counter": lambda: f"<p>{chance.randrange(9999)} visitors<p>{'<td>'.join(map(str, range(50, 500, 7)))}",
    "script": lambda: f'<script>csrf = "{token()}"; took = {chance.randrange(999)}</script>',
    "form": lambda: f'<input type=hidden value="{token()}"><img src="/captcha/{token()}.png">',
    "pictures": lambda: (
        f'<img src="/logo.png?{chance.randrange(999)}"><img src="/ad?r={chance.randrange(999)}&u={token()}">'
    ),
    "link": lambda: f'<a href="http://ads.test/go?click={token()}">Offer</a>',
    "long page": lambda: "".join(f"<p>{a} {b}" for a in WORDS[:70] for b in WORDS[:70]) + token(),
}
for name, stamp in STAMPS.items():
    TRAPS[f"a calendar stamped: {name}"] = ("/cal?year=2020", lambda t, s=stamp: (s(), years(t)[1]), "year={n}", 80)


@every_order
@pytest.mark.parametrize("name", TRAPS)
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


def small(n, count, below):
    return random.Random(n).choices(range(below), k=count)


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
    "Chinese with dates": archive(lambda n: f"2020年{n % 12}月".join(chr(0x4E00 + ord(c)) for c in prose(n, 2)), 400),
    "character references": archive(lambda n: "".join(f"&#{0x4E00 + ord(c)};" for c in prose(n, 3)), 400),
    "emoji": archive(lambda n: chr(0x1F300 + n), 400),
    "after a long style sheet": archive(lambda n: f"<style>{'.a{color:red}' * 32000}</style>{prose(n)}", 150),
    "pictures by query": archive(lambda n: f'<img src="/image.php?id={n}">', 1500),
    "pictures by hash": archive(lambda n: f'<img data-src="/get?file={random.Random(n).getrandbits(99):x}">', 400),
    "pictures of the day": archive(lambda n: f'<img src="/apod?on={dated(n)[1:11]}">', 400, dated),
    "backgrounds": archive(lambda n: f'<div style="background: url(/b/{n}.jpg)"></div>', 400),
    "sounds": archive(lambda n: f'<audio><source src="/play?track={n}"></audio>', 400),
    "embedded films": archive(lambda n: f'<iframe src="http://films.test/embed/{n}"></iframe>', 400),
    "drawings": archive(lambda n: f'<svg><path d="M0 0L{n} 7"/></svg>', 400),
    "downloads": archive(lambda n: f'<a href="http://files.test/{n}.pdf">Download</a>', 1500),
    "bookmarks": archive(lambda n: f'<a href="http://{prose(n, 3).replace(" ", "")}.test/">Visit</a>', 400),
    "text in a script": archive(lambda n: f'<script type="application/json">{{"body": "{prose(n)}"}}</script>', 400),
    "a chart": archive(lambda n: f"<script>plot({random.Random(n).sample(range(999), 20)})</script>", 400),
    "one figure": archive(lambda n: f"Level: {n * 7919 % 1000 / 10} m", 200),
    "three figures": archive(lambda n: "Low {}, high {}, rain {}".format(*small(n, 3, 40)), 1000, dated),
    "small figures": archive(lambda n: "<li>".join(map(str, small(n, 30, 9))), 1000),
    "timetables": archive(lambda n: "".join(f"<li>{m // 60}:{m % 60:02}" for m in small(n, 12, 1440)), 400),
    "checksums": archive(lambda n: "".join(f"<li>{m:040x}" for m in small(n, 12, 2**50)), 400),
}


@every_order
@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_of_distinct_articles_is_crawled_whole(name, order):
    site, size = ARCHIVES[name]
    result = crawl(site, order)
    assert (len(result.pages), result.traps) == (size, {})


@every_order
@pytest.mark.parametrize("form", ["/item/{}", "/show?item={}"])
@pytest.mark.parametrize("hops", [0, 200])
def test_a_listing_vouches_for_its_pages_before_or_after_their_shape_is_cut(form, hops, order):
    named = [form.format(n * 1000) for n in range(300)]
    way = [f"/{word}" for word in WORDS[: hops + 1]]

    def site(target):
        if target == "/":
            return "Home", [way[0], named[0]]
        if target in way:
            return prose(target), way[way.index(target) + 1 :][:1] or named
        [n] = numbers(target)
        return "Blank", [form.format(n + 1), form.format(n + 1000)]

    result = crawl(site, order, limit=800, reload=True)
    assert result.traps
    assert set(named) <= set(result.pages)


@every_order
@pytest.mark.parametrize("form", ["/scan/{}", "/scan?start={}0"])
def test_a_pager_that_names_its_last_page_is_followed_to_it(form, order):
    def site(target):
        n = int(numbers(target)[0] / (10 if "?" in target else 1)) if target != "/" else 0
        return "Blank", [form.format(1), form.format(min(n + 1, 400)), form.format(400)]

    result = crawl(site, order)
    assert (len(result.pages), result.traps) == (401, {})


@every_order
def test_a_manual_in_many_languages_and_versions_has_no_facets(order):
    def site(target):
        parts = target.strip("/").split("/")
        topic = parts[-1] or WORDS[0]
        ways = itertools.product(["", "fr/", "de/", "es/", "it/", "pt/", "ja/"], ["", "old/", "dev/"])
        following = WORDS[min(WORDS.index(topic) + 1, 39)]
        return prose(target), [*(f"/docs/{a}{b}{topic}" for a, b in ways), f"/docs/{following}"]

    result = crawl(site, order)
    assert (len(result.pages), result.traps) == (1 + 40 * 21, {})


@pytest.mark.parametrize("name", [name for name in TRAPS if "path facets" in name])
def test_facets_in_the_path_are_cut_early_and_every_product_and_single_filter_is_kept(name):
    pages = crawl(with_articles(*TRAPS[name][:2]), limit=200).pages
    assert sum(page.startswith("/product/") for page in pages) == 60
    assert all(any(value in page for page in pages) for values in FILTERS.values() for value in values)


def test_the_state_of_the_first_release_is_read():
    shape = ["endless calendar or counter", "/cal?year={n}"]
    records = {("repeating path segments", "/t/**"): {"suspicion": 5, "barren_run": 2, "growing_run": 2}}
    state = {"records": records, "cuts": {tuple(shape): None}, "path_facets": {"segments": ["red"]}, "memory": [7]}
    assert TrapWatch(msgspec.msgpack.encode(state)).verdict(f"{ORIGIN}/cal?year=1") == ": ".join(shape)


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


def reading_of(body, links):
    return replace(read_page(body, ORIGIN + "/", "text/html"), links=links)


def test_the_state_stays_bounded():
    watch = TrapWatch(None)
    for n in range(5000):
        url = f"{ORIGIN}/{prose(n % 500, 1)}/{prose(n // 2, 2).replace(' ', '-')}/{n}?{prose(n, 1)}={token()}"
        links = [url + "1", url.replace("?", "/more?")]
        watch.observe(url, prose(n).encode(), reading_of(prose(n).encode(), links), n % 2 == 0, links)
    assert len(watch.state()) < 64_000


@given(st.lists(st.text("/?&=;%.-09aZ", max_size=30), min_size=1, max_size=6), st.binary())
def test_no_url_or_body_makes_the_watch_raise(targets, body):
    watch, urls = TrapWatch(None), [f"{ORIGIN}/{target}" for target in targets]
    for url in urls * 6:
        watch.observe(url, body, reading_of(body, urls), True, urls)
    restored = TrapWatch(watch.state())
    assert [(restored.verdict(u), restored.is_stale(u)) for u in urls] == [
        (watch.verdict(u), watch.is_stale(u)) for u in urls
    ]
