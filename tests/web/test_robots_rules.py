import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import shared

from gossamer.web.robots import MAX_ROBOTS_BYTES, RobotsRules
from gossamer.web.urls import normalise

SITE = "http://site.test"


def rules(body, agent="gossamer/1.0 (+https://example.org)"):
    return RobotsRules(body.encode() if isinstance(body, str) else body, agent, f"{SITE}/robots.txt")


def blocked(body, *targets, **options):
    parsed = rules(body, **options)
    return [target for target in targets if not parsed.allows(normalise(target, SITE))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_byte_order_marks_and_line_ends(encoding, newline):
    assert blocked(f"User-agent: *{newline}Disallow: /closed".encode(encoding), "/closed", "/") == ["/closed"]


def test_the_longest_match_wins_and_is_named():
    body = "User-agent: *\nDisallow: /*sort=\nDisallow: /shop/ # no\nAllow: /shop/*/n=*/$\nDisallow: /t\nAllow: /t"
    targets = ("/?sort=up", "/sort/", "/shop/hats/n=2/", "/shop/hats/n=2/x", "/t", "/SHOP/")
    assert blocked(body, *targets) == ["/?sort=up", "/shop/hats/n=2/x"]
    assert rules(body).blocking_rule(f"{SITE}/shop/a") == "Disallow: /shop/"


def test_escapes_compare_by_meaning():
    body = "User-agent: *\nDisallow: /café\nDisallow: /%7Ea\nDisallow: /x%2fy\nDisallow: /s%2A\nDisallow: /a b"
    targets = ("/caf%c3%a9", "/~a", "/x%2Fy", "/s*", "/a%20b")
    assert blocked(body, *targets, "/x/y", "/st") == list(targets)


def test_our_groups_merge_and_replace_the_general_one():
    body = """Disallow: /0
        User-agent: *\nDisallow: /1
        User-agent: go\nUser-agent: gossamer-images\nDisallow: /2
        User-agent: GOSSAMER/2\nSitemap: /s.xml\nUser-agent: other\nDisallow: /3
        User-agent: gossamer\nDisallow: /4"""
    targets = [f"/{number}" for number in range(5)]
    assert blocked(body, *targets) == ["/3", "/4"]
    assert blocked(body, *targets, agent="Mozilla/5.0 (compatible; Other/1.0)") == ["/3"]
    assert blocked(body, *targets, agent="stranger") == ["/1"]


@pytest.mark.parametrize(("value", "delay"), [("0.5", 0.5), ("soon", None), ("nan", None), ("inf", None), ("-1", None)])
@pytest.mark.parametrize("rule", ["", "Disallow: /x\n"])
def test_only_our_own_sound_crawl_delay_counts(value, delay, rule):
    parsed = rules(f"User-agent: *\n{rule}Crawl-delay: {value}\n\nUser-agent: otherbot\nCrawl-delay: 60\n")
    assert parsed.crawl_delay == delay
    assert parsed.allows(f"{SITE}/x") == (not rule)


def test_sitemap_lines():
    body = "Sitemap: /maps/one.xml\nSitemap:\nSitemap: http://[bad]/\nsitemap: http://other.test/2.xml"
    assert rules(body).sitemaps == [f"{SITE}/maps/one.xml", "http://other.test/2.xml"]


def test_a_rule_cut_by_the_size_limit_is_dropped():
    head = "User-agent: *\nDisallow: /a\n#".ljust(MAX_ROBOTS_BYTES - len("\nDisallow: /"), "x")
    assert blocked(head + "\nDisallow: /long\nDisallow: /b", "/a", "/b", "/c") == ["/a"]


def test_wildcards_do_not_backtrack():
    assert blocked("User-agent: *\nDisallow: /" + "*a" * 500 + "*b$", "/" + "a" * 7000) == []


def test_public_robots_cases():
    cases = json.loads(shared("conformance/robots/cases.json").read_text(encoding="utf-8"))
    standard = [case for case in cases if case["kind"] == "standard"]
    differing = [
        case["id"]
        for case in standard
        if rules(base64.b64decode(case["robots_base64"]), case["user_agent"]).allows(normalise(case["url"]))
        != (case["expected"] == "allowed")
    ]
    # These three compare paths without first giving them one spelling, against RFC 9309 2.2.2.
    assert differing == [f"correctness/non-ascii-paths:{number}" for number in ("1:1", "2:1", "3:0")]
    assert len(standard) == 124


words = [b"User-agent:*", b"Disallow:", b"Allow ", b"Sitemap:", b"Crawl-delay:", b"\n", b"*", b"$", b"%", b"/", b"\xff"]


@given(st.lists(st.sampled_from(words) | st.binary(max_size=4)).map(b"".join))
def test_any_bytes_are_a_robots_file(body):
    assert rules(body).allows(f"{SITE}/robots.txt")
