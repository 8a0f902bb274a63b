"""Whole crawls: where the budget goes, and in what order."""

import subprocess
import sys
import threading

import pytest
from support import eventually, rows, run

import gossamer
from gossamer.testing import Server, SyntheticWeb

ENGLISH = "The committee met on Tuesday and agreed that the old bridge should be repaired before the winter comes. "
GERMAN = "Der Ausschuss hat am Dienstag beschlossen, dass die alte Brücke noch vor dem Winter repariert werden soll. "


def listing(*links):
    return "<ul>" + "".join(f'<li><a href="{target}">{text}</a>' for target, text in links) + "</ul>"


def numbered(prefix, count):
    return [(f"/{prefix}{number}", f"Item {number}") for number in range(count)]


def plain(request):
    return f"<title>Page</title><p>{ENGLISH} {request.target}"


def order(site):
    return [target for target in site.targets if target != "/robots.txt"]


def crawl(site, folder, **options):
    return gossamer.crawl([site.url("/")], folder, delay=0, **options)


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/x">Sailing</a>',
        '<a href="/x"><img alt="sailing boat"></a>',
        '<p>For everything about sailing, look <a href="/x">here</a>.</p>',
        '<dl><dt><a href="/x">Chapter 9</a></dt>\n<dd>How to sail</dd></dl>',
        '<a href="/x?about=sailing">More</a>',
    ],
)
def test_the_link_with_a_sign_of_the_topic_goes_first(tmp_path, link):
    with Server({"/": listing(*numbered("p", 20)) + f"<section>{link}</section>"}, fallback=plain) as site:
        crawl(site, tmp_path, topic=["sailing"], max_pages=2)
    assert order(site)[1].startswith("/x")


@pytest.mark.parametrize("per_host", [1, 8])
def test_the_harvest_holds_under_concurrency(tmp_path, per_host):
    with SyntheticWeb(pages=400, latency=0.005) as web:
        topics = {web.url(0, page): web.topic(0, page) for page in range(400)}
        topic = topics[web.url(0, 3)]
        budget = list(topics.values()).count(topic)
        assert 20 < budget < 100
        done = gossamer.crawl(web.seeds, tmp_path, topic=[topic], max_pages=budget, delay=0, per_host=per_host)
    assert sum(topics[page["url"]] == topic for page in done.pages()) >= 0.8 * budget


def test_it_learns_which_list_pays(tmp_path):
    def page(request):
        return f"<title>Sailing {request.target}</title>" if request.target.startswith("/b") else plain(request)

    hub = listing(*numbered("c", 30)) + listing(*numbered("b", 30))
    with Server({"/": listing(("/hub", "Item")), "/hub": hub}, fallback=page) as site:
        crawl(site, tmp_path, topic=["sailing"], max_pages=25)
    assert all(target.startswith("/b") for target in order(site)[-12:])


def test_priority_falls_when_the_siblings_disappoint(tmp_path):
    routes = {"/": listing(("/hub", "Sailing"), ("/map", "More"))}
    routes["/hub"] = "<title>Sailing</title>" + listing(*numbered("dull", 60))
    routes["/map"] = listing(("/found", "Sailing"))
    with Server(routes, fallback=plain) as site:
        crawl(site, tmp_path, topic=["sailing"], max_pages=40)
    assert order(site)[2].startswith("/dull")
    assert "/found" in order(site)


def test_it_tunnels_through_a_hub_that_is_off_topic(tmp_path):
    routes = {"/": ENGLISH * 20 + listing(*numbered("p", 30), ("/hub", "Sailing")), "/hub": listing(("/inner", "Next"))}
    routes["/inner"] = listing(("/goal", "Sailing"))
    with Server(routes, fallback=plain) as site:
        crawl(site, tmp_path, topic=["sailing"], max_pages=4)
    assert order(site) == ["/", "/hub", "/inner", "/goal"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_host_with_poor_links_waits(tmp_path, workers):
    rich = {"/": "<title>Sailing</title>" + listing(*[(f"/s{n}", f"Sailing {n}") for n in range(40)])}
    with (
        Server(rich, fallback=lambda request: f"<title>Sailing {request.target}</title>") as good,
        Server({"/": listing(*numbered("p", 40))}, fallback=plain) as poor,
    ):
        seeds = [poor.url("/"), good.url("/")]
        gossamer.crawl(seeds, tmp_path, topic=["sailing"], max_pages=30, delay=0.03, workers=workers)
    assert len(order(good)) >= 24


def test_languages_use_the_header_hreflang_and_urls(tmp_path):
    home = f"""<p>{ENGLISH}{listing(*numbered("p", 5))}<a href=/fr hreflang=fr>1</a>
        <a href=/x hreflang=de-AT>2</a> <a href=/de/y>3</a>"""
    with Server({"/": home, "/x": f"<p>{GERMAN}"}, fallback=plain) as site:
        done = crawl(site, tmp_path, language=["de", "fr=0", "*=0.1"])
    assert order(site)[1:3] == ["/x", "/de/y"]
    assert site.requests[-1].headers["accept-language"] == "de, *;q=0.1, fr;q=0"
    assert "/fr" not in order(site)
    assert done.why(site.url("/fr"))["reason"] == "excluded by a weight of 0: hreflang fr"


def test_what_a_weight_or_minimum_skipped_returns_under_a_new_spec(tmp_path):
    with Server({"/": listing(("/a", "Sailing"), ("/b", "Other"), ("/old", "Sailing"))}, fallback=plain) as site:
        done = crawl(site, tmp_path, topic=["sailing"], pattern=["*old*=0"], min_score=0.4)
        assert order(site) == ["/", "/a"]
        assert "--min-score 0.4" in done.why(site.url("/b"))["reason"]
        crawl(site, tmp_path, pattern=["*old*=0.1"], min_score=0)
    assert sorted(order(site)) == ["/", "/a", "/b", "/old"]


def two_subjects():
    """Only the hubs' titles tell what their links are about."""
    hubs = {f"/{name}": f"<title>{name}</title>" + listing(*numbered(name[0], 30)) for name in ("cooking", "sailing")}

    def page(request):
        return f"<title>{'cooking' if request.target[1] == 'c' else 'sailing'} {request.target}</title>"

    return {"/": listing(("/cooking", "Cooking"), ("/sailing", "Cooking afloat")), **hubs}, page


@pytest.mark.parametrize("first", [{}, {"topic": ["cooking"]}])
def test_a_new_topic_rebuilds_the_evidence_from_the_archive(tmp_path, first):
    routes, page = two_subjects()
    with Server(routes, fallback=page) as site:
        gossamer.crawl([site.url(target) for target in routes], tmp_path, delay=0, max_pages=8, **first)
        assert all(target.startswith("/c") for target in order(site)[3:])
        crawl(site, tmp_path, topic=["sailing"], max_pages=20)
    assert len(order(site)) == 20
    assert all(target.startswith("/s") for target in order(site)[8:])


def test_steering_a_running_crawl(tmp_path):
    links = [(f"/{name}{n}", f"{name} {n}") for name in ("cooking", "sailing") for n in range(300)]
    with Server({"/": listing(*links)}, fallback=plain) as site:
        options = {"topic": ["cooking"], "delay": 0.05}
        running = threading.Thread(target=gossamer.crawl, args=([site.url("/")], tmp_path), kwargs=options)
        running.start()
        try:
            eventually(lambda: len(order(site)) > 3)
            run("steer", tmp_path, "--topic", "sailing")
            eventually(lambda: sum("sailing" in target for target in order(site)) >= 5)
        finally:
            gossamer.open(tmp_path).stop()
            running.join()
    names = [target[1] for target in order(site)[1:]]
    assert names == sorted(names)
    assert names.count("c") < 300


def test_scores_are_ranked_and_explained(tmp_path):
    routes = {"/": listing(("/a", "Sailing"), ("/b", "Sailing"), ("/c", "Sailing boats"))}
    routes |= {"/b": "<title>Sailing</title>Sailing"}
    with Server(routes, fallback=plain) as site:
        summary = run("crawl", site.url("/"), "-o", tmp_path, "--topic", "sailing", "--delay", 0, "--max-pages", 3)
    assert "Harvest" in summary.stderr
    assert [row["url"] for row in rows("pages", tmp_path, "--sort", "score")] == [
        site.url(t) for t in ("/b", "/", "/a")
    ]
    assert "topic sailing" in run("why", tmp_path, site.url("/b")).stdout
    assert "“Sailing boats” names the subject" in run("why", tmp_path, site.url("/c")).stdout


def test_preferences_that_can_hardly_match_are_pointed_out(tmp_path):
    with Server({"/": "<p>x"}) as site:
        odd = ("--application", "blgo", "--topic", "https://www.wikidata.org/entity/Q333")
        said = run("crawl", site.url("/"), "-o", tmp_path, *odd).stderr
    assert "application 'blgo'" in said
    assert "topic Q333 holds no words" in said


def test_a_crawl_without_preferences_loads_no_scoring_code(tmp_path):
    script = "import gossamer, sys; gossamer.crawl(sys.argv[1:2], sys.argv[2], workers=1); print(*sys.modules)"
    with Server({"/": "<p>x"}) as site:
        loaded = subprocess.check_output([sys.executable, "-c", script, site.url("/"), tmp_path], text=True).split()
    assert "gossamer.crawler.shard.loop" in loaded
    assert not {"gossamer.focus.guide", "gossamer.focus.ranker", "Stemmer"} & set(loaded)
