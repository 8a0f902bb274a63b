"""Where a service is less exact than it seems: near matches, coarse bounds, empty replies and throttling."""

import json
import random
from urllib.parse import urlsplit

import pytest
from service_mocks import HackerNews, Mastodon, Wikimedia, as_json
from support import run

import gossamer
from gossamer.sources.base import Reply
from gossamer.sources.catalogue import open_source
from gossamer.sources.search import Progress, Search
from gossamer.spec.options import build_spec
from gossamer.testing import Request, Response, Server


class Rounds:
    """A source's rounds against a mock, on a clock of their own, so that no pause is waited for."""

    def __init__(self, server, kind, keyword="tea", most=1000):
        source = {"type": kind, "url": "http://service.test", "maxPosts": most}
        spec = build_spec(None, [], {"keyword": keyword, "source": [source], "period": 1})
        self.server, self.posts, self.told, self.now = server, {}, [], 1.0
        self.search = Search(open_source(spec.crawl_settings.api_sources[0]), spec, Progress(), self.told.append)

    def keep(self, posts):
        before = len(self.posts)
        self.posts |= {post.id: post for post in posts}
        return len(self.posts) - before

    def next(self):
        while True:
            self.now = max(self.now, self.search.due())
            if question := self.search.ask(self.now):
                target = urlsplit(question.url)._replace(scheme="", netloc="").geturl()
                answer = self.server.fallback(Request("GET", target, {"authorization": "Bearer t"}, b"", 0, 0))
                self.search.answered(question, Reply(question.url, answer.status, {}, answer.body, self.now), self.keep)
            if self.search.between_rounds:
                return len(self.posts)


def mastodon():
    return Mastodon(token="t", allowance=10**6)


def test_only_stories_that_hold_the_keyword_seed_the_crawl(tmp_path):
    with HackerNews() as news, Server(fallback="<title>Story</title>") as site:
        stories = {
            "/wanted": {"title": "Are ETFs safe?"},
            "/an-etf-guide": {"title": "A guide"},
            "/typo": {"title": "The EFF turns 30"},
            "/prefix": {"title": "Roofs of ETFE"},
            "/author": {"title": "My cat", "author": "etf"},
        }
        for path, fields in stories.items():
            news.publish(at=10**9, url=site.url(path), **fields)
        gossamer.crawl([], tmp_path, keyword="ETF", source=f"hackernews={news.origin}", allow_private=True, delay=0)
    assert set(site.targets) == {"/robots.txt", "/wanted", "/an-etf-guide"}
    assert "typoTolerance=false" in news.targets[0]


@pytest.mark.parametrize(
    ("keyword", "kept", "dropped"),
    [
        ("green tea", "Tea, if it is GREEN", "A green team"),
        ('"green tea"', "Green-tea cake", "Tea, if it is green"),
        ("C", "Written in C.", "Written in C++"),
        ("c++", "Modern C++20 or C++?", "C, then B++"),
        ("café", "A CAFE in Paris", "A cafeteria"),
        ("node.js", "Why NodeJS?", "A node of JSON"),
        ("東京", "新しい東京の地図", "東と京"),
        ("tea -coffee", "Tea", "Teapot"),
    ],
)
def test_what_counts_as_holding_a_keyword(keyword, kept, dropped):
    hits = [{"objectID": title, "title": title, "created_at_i": 1} for title in (kept, dropped)]
    rounds = Rounds(Server(fallback=lambda request: as_json({"hits": hits})), "hackernews", keyword)
    rounds.next()
    assert list(rounds.posts) == [kept]


def test_a_keyword_that_no_hashtag_can_spell_is_not_searched_as_another():
    (server := mastodon()).publish("c")
    rounds = Rounds(server, "mastodon", "C++")
    assert not rounds.next()
    assert "#C is about something else" in rounds.told[0]


@pytest.mark.parametrize("seed", range(12))
def test_mastodons_search_loses_nothing_to_crowded_seconds_outages_or_caps(seed):
    chance, server = random.Random(seed), mastodon()
    server.publish("tea")
    rounds = Rounds(server, "mastodon-search", most=chance.choice([1, 7, 1000]))
    rounds.next()
    server.is_down = lambda: chance.random() < 0.1
    for _ in range(4):
        server.publish("tea", chance.choice([1, 39, 41, 90]), apart=chance.choice([1, 300, 1000, 200_000]))
        rounds.next()
    server.is_down = lambda: False
    assert any(rounds.next() == len(server.statuses) for _ in range(400))


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("kind", ["mastodon-search", "hackernews"])
def test_an_outage_in_mid_walk_is_told_and_made_up_for(kind, is_first):
    def publish(count):
        for _ in range(count):
            server.publish("tea", 10**9 + 5000 * len(server.items)) if kind == "hackernews" else server.publish("tea")

    server = HackerNews() if kind == "hackernews" else mastodon()
    rounds = Rounds(server, kind)
    if not is_first:
        publish(1)
        rounds.next()
    publish(250)
    server.is_down = lambda: len(rounds.posts) > 1
    assert rounds.next() < 250
    assert "seems to be down" in rounds.told[0]
    server.is_down = lambda: False
    assert rounds.next() == 250 + (not is_first)


def test_a_first_round_that_breaks_off_is_made_again():
    (server := mastodon()).publish("tea", 100)
    rounds, answer = Rounds(server, "mastodon"), server.fallback
    server.fallback = lambda request: Response(502) if rounds.posts else answer(request)
    assert rounds.next() == 40
    server.fallback = answer
    assert rounds.next() == 100


def test_a_deleted_post_does_not_hold_up_the_walk_and_a_late_one_is_found():
    (server := mastodon()).publish("tea", apart=1000)
    rounds = Rounds(server, "mastodon-search", most=5)
    rounds.next()
    server.publish("tea", 5, apart=1000)
    assert rounds.next() == 6
    del server.statuses[:2]  # all that the walk had left to see
    server.publish("tea", apart=-60_000)
    assert [rounds.next(), rounds.next()] == [7, 7]


def test_a_contact_is_suggested_once_after_a_429_and_then_sent_with_every_request(tmp_path):
    with Wikimedia() as wiki:
        search = ["--keyword", "tea", "--source", f"mediawiki={wiki.origin}", "--delay", 0, "--workers", 1]
        assert run("crawl", "-o", tmp_path / "without", *search).stderr.count("--contact") == 1
        wiki.refusals, wiki.requests[:] = 0, []
        assert "--contact" not in run("crawl", "-o", tmp_path / "with", *search, "--contact", "me@example.org").stderr
    assert (wiki.refusals, len(wiki.requests)) == (0, 3)
    assert {r.headers["user-agent"] for r in wiki.requests} == {
        f"gossamer/{gossamer.__version__} (web crawler) (me@example.org)"
    }
    assert json.loads(gossamer.open(tmp_path / "with").spec.to_json())["crawlSettings"]["contact"] == "me@example.org"


@pytest.mark.parametrize("command", [["read"], ["discover", "--crawl", "--delay=0", "-u"]])
def test_the_other_commands_suggest_it_too(command):
    with Wikimedia() as wiki:
        assert "--contact" in run(*command, wiki.url("/wiki/Tea")).stderr


@pytest.mark.parametrize("contact", ["me", "me@example.org\r\nX: y", "a b@example.org", "me@example.org)", "é@x.org"])
def test_a_contact_must_be_an_address(tmp_path, contact):
    with pytest.raises(gossamer.UsageError, match="--contact: "):
        gossamer.crawl([], tmp_path, keyword="tea", contact=contact)
