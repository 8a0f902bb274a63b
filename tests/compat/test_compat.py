import hashlib
import json
import re
import subprocess
import sys
import threading
from collections import deque
from configparser import ConfigParser
from urllib.robotparser import RobotFileParser

import pytest
from blogs import SENTENCES, blog, page, robots, visits

from gossamer import UsageError
from gossamer.compat import focused_crawler, is_still_navigation, modular_crawler, read_pcrawler, thread_pool
from gossamer.testing import Response, Server


def moved(target):
    return Response(301, {"Location": target})


def test_focused_crawler_resumes_in_a_new_process_without_a_second_visit():
    resume = (
        "import json, sys; from gossamer.compat import focused_crawler; todo, known = json.load(sys.stdin);"
        "todo, known = focused_crawler(sys.argv[1], 10_000, todo=todo, known_links=known, delay=0);"
        "print(len(todo), len(known))"
    )
    routes = blog(articles=50)
    routes |= {"/posts/story-number-49": page("/old-home"), "/old-home": moved("/")}
    with Server(routes) as site:
        todo, known = focused_crawler(site.url(), delay=0)
        assert (type(todo), type(known), len(visits(site))) == (deque, set, 10)
        assert not any("/posts/" in target for target in site.targets)
        assert known - set(todo) == set(map(site.url, visits(site)))
        state = json.dumps([list(todo), list(known)])
        counts = subprocess.check_output([sys.executable, "-c", resume, site.url()], input=state, text=True)
        assert sorted(visits(site)) == sorted(routes)
        assert counts.split() == ["0", str(len(routes))]


def test_a_finished_walk_stays_finished_and_dead_urls_do_not_end_one():
    with Server({"/": page("/x", "/y", "/z", "/a"), "/a": page("/b"), "/b": page(title="B")}) as site:
        state = focused_crawler(site.url(), 1, delay=0)
        for _ in range(2):
            state = focused_crawler(site.url(), todo=state[0], known_links=state[1], delay=0)
        assert not state[0] and sorted(visits(site)) == ["/", "/a", "/b", "/x", "/y", "/z"]


def test_the_limit_on_known_urls():
    with Server(blog()) as site:
        todo, known = focused_crawler(site.url(), 100, max_known_urls=30, delay=0)
        assert len(visits(site)) == 2 and len(known) >= 30 and len(todo) == len(known) - 2


def test_config_rules_and_pruning():
    config = ConfigParser()
    config.read_string("[DEFAULT]\nSLEEP_TIME = 0.1\nMAX_FILE_SIZE = 20000000\nUSER_AGENTS =\n  teabot/1%\n  other")
    rules = RobotFileParser()
    rules.parse(["User-agent: teabot", "Disallow: /closed"])
    home = page("/a", "/closed", "/go") + "<footer><a href=/legal>x</a></footer><a href=/trap rel=nofollow hidden>x</a>"
    routes = {
        "/": home,
        "/a": page(),
        "/go": moved("/closed/too"),
        "/robots.txt": robots("User-agent: *", "Disallow: /"),
    }
    with Server(routes) as site:
        _, known = focused_crawler(site.url(), config=config, rules=rules, prune_xpath="//footer")
        assert site.targets == ["/", "/a", "/go"] and known == set(map(site.url, site.targets))
        assert {request.headers["user-agent"] for request in site.requests} == {"teabot/1%"}
        with pytest.raises(UsageError, match="prune_xpath"):
            focused_crawler(site.url(), prune_xpath="//[")


def test_pages_in_another_language_lead_nowhere():
    routes = {
        "/": page("/a", "/b", "/en/"),
        "/a": page("/a2", text=SENTENCES["de"]),
        "/b": page("/b2", text=SENTENCES["en"]),
    }
    with Server(routes) as site:
        focused_crawler(site.url(), lang="de", delay=0)
        assert visits(site) == ["/", "/a", "/b", "/a2"]


def test_the_links_of_a_duplicate_wait_until_last():
    same = "<p>The same words. <a href={}>More</a>"
    routes = {"/": page("/a", "/copy", "/b"), "/a": same.format("/1"), "/copy": same.format("/2"), "/b": page("/3")}
    with Server(routes) as site:
        todo, _ = focused_crawler(site.url(), delay=0)
        assert visits(site)[-3:] == ["/1", "/3", "/2"] and not todo


@pytest.fixture
def site():
    routes = {
        "/": page("/old", "/b", "https://elsewhere.example/x#y"),
        "/old": moved("/a"),
        "/a": page("/", "/c", title="Café"),
        "/b": page("/also-a"),
        "/also-a": moved("/a"),
        "/c": page(),
    }
    with Server(routes) as server:
        yield server


def test_modular_crawler_follows_only_what_is_returned(site):
    calls = []

    def process(url, canonical_url, contents):
        calls.append((url, canonical_url, "Café" in contents))
        return ["old"] if url == site.url() else None

    modular_crawler(process, [site.url()], delay=0)
    assert calls == [(site.url(), site.url(), False), (site.url("/old"), site.url("/a"), True)]


def test_modular_crawler_continues_its_folder(site, tmp_path):
    seen = []

    def process(url, canonical_url, contents):
        seen.append(canonical_url)
        return re.findall(r'href="([^"]+)"', contents)

    modular_crawler(process, site.url(), site.host, 2, 0, folder=tmp_path / "c")
    modular_crawler(process, site.url(), site.host, 1, previous=tmp_path / "c")
    assert len(seen) == len(set(seen)) == 3


def test_pcrawl_prints_blocks_and_continues_from_them(command, site, tmp_path):
    first, _ = command("pcrawl", site.host, site.url(), 2)
    home = site.routes["/"].encode()
    assert re.fullmatch(rf"\*  1:{len(home)}:\d{{4}}-\d\d-\d\d/\d\d:\d\d:\d\d {site.url()}", first[0])
    assert first[1:5] == [
        hashlib.sha1(home).hexdigest(),
        site.url("/old"),
        site.url("/b"),
        "https://elsewhere.example/x",
    ]
    saved = tmp_path / "out.txt"
    saved.write_text("\r\n".join(first), encoding="utf-16", newline="")
    rest, told = command("pcrawl", site.host, site.url(), 9, "--resume", saved)
    assert "only 2 of 9" in told
    saved.write_text("\n".join([*first, *rest, "*  5:1:2020-01-01/00:00:00 http://cut.test/"]))
    pages = list(read_pcrawler(saved))
    assert [page.number for page in pages] == [1, 2, 3, 4]
    assert sorted(page.canonical_url for page in pages) == [site.url(path) for path in ("/", "/a", "/b", "/c")]
    assert f"#  {site.url('/a')}" in first + rest
    assert [site.targets.count(path) for path in ("/", "/a", "/b", "/c")] == [1, 1, 1, 1]


def test_pcrawl_stays_in_the_domain_and_its_subdomains(command):
    with Server({}) as server:
        urls = [f"http://{name}:{server.port}/" for name in ("site.test", "sub.site.test", "notsite.test")]
        server.routes["/"] = page(*urls)
        lines, _ = command("pcrawl", "site.test", urls[0], 5, "--resolve", "*.test:127.0.0.1", "--allow-private")
        assert [line.split()[-1] for line in lines if line.startswith("*")] == urls[:2]


def test_pcrawl_explains_what_it_cannot_do(command, site, tmp_path):
    assert "not in the domain" in command("pcrawl", "other.test", site.url(), 1, code=2)[1]
    assert "HTTP 404" in command("pcrawl", site.host, site.url("/none"), 1, code=1)[1]
    (tmp_path / "other").write_text("\nurl,title\n")
    assert "line 2" in command("pcrawl", site.host, site.url(), 1, "--resume", tmp_path / "other", code=2)[1]


def test_thread_pool_gives_results_as_they_finish():
    released = threading.Event()

    def divide(number):
        if number == 1:
            released.wait(30)
        return 12 // number

    with thread_pool(2, divide) as pool:
        for number in (1, 0, 4):
            pool.eval(number)
        with pytest.raises(ZeroDivisionError):
            pool.result()
        assert pool.result() == 3
        released.set()
        assert pool.result() == 12


def test_is_still_navigation_agrees_with_trafilatura_on_lists_and_articles():
    theirs = pytest.importorskip("trafilatura.spider").is_still_navigation
    lists = ["/page/2/", "/category/tea/", "/tag/oolong/", "/author/lu/", "/archives/", "/topics/tea/", "/seite/3/"]
    articles = ["/", "/about", "/2031/03/a-cup-of-tea/", "/tagline.html"]
    for path in lists + articles:
        todo = deque(["https://example.org/a-post", f"https://example.org{path}"])
        assert is_still_navigation(todo) == theirs(todo) == (path in lists), path
    assert not is_still_navigation([]) and not is_still_navigation(["no URL"])
