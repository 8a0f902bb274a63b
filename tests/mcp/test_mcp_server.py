"""The official client uses `gossamer mcp` over stdio. Every address here is one that the test has bound itself."""

import json
import shutil
import threading

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp_client import mcp_server

import gossamer
from gossamer.api.reports import summaries
from gossamer.mcp.answers import CONTENT, as_json, paged, part_of, visible
from gossamer.output.window import Window
from gossamer.testing import Response, Server

HIDDEN = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
STEPS = [f"Step {number} of the ceremony is to pour the water slowly over the leaves." for number in range(700)]
PAGES = {
    "/": "<title>Tea</title><p>All about tea. <a href=/old>Oolong</a> <a href=/long>Ceremony</a> <a href=/gone>Gone</a>"
    "<a href=/secret>Secret</a> <a href=/table>Prices</a>",
    "/robots.txt": Response(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /secret"),
    "/old": Response(301, {"Location": "/oolong"}),
    "/oolong": "<title>Oolong</title><h1>Oolong</h1><p>A half-green leaf.<h2 id=making>Making</h2>"
    f"<p>Oolong is partly oxidised,{HIDDEN} and then it is rolled.",
    "/long": "<title>Ceremony</title><main>" + "".join(f"<p>{step}" for step in STEPS),
    "/table": "<title>Prices</title><ul>" + "".join(f"<li>{number}" for number in range(1030)),
}


@pytest.fixture(scope="module")
def site():
    with Server(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("mcp") / "root"


@pytest.fixture(scope="module")
def call(root):
    with mcp_server(root, "--allow-private", "--delay", "0.01", "--max-pages", 50) as caller:
        yield caller


@pytest.fixture(scope="module")
def tea(call, site):
    """The answers on the way to a whole crawl."""
    call("crawl", url=site.url(), crawl="tea", max_pages=2)
    partial = call("status", crawl="tea", wait=200), call("pages", crawl="tea")
    return *partial, call("resume", crawl="tea", max_pages=50, wait=200)


def test_a_crawl_is_started_awaited_searched_and_read(call, site, tea):
    assert (tea[-1]["state"], tea[-1]["pages"], tea[-1]["complete"]) == ("finished", 4, True)
    found = call("search", crawl="tea", query="is it oxidised or smoked?", wait=200)
    (passage,) = found["items"]
    assert (passage["url"], passage["headings"]) == (site.url("/oolong#making"), ["Oolong", "Making"])
    assert "then it is rolled" in passage["text"] and "snippet" not in passage
    assert passage["id"] in [row["id"] for row in call.rows("corpus", crawl="tea", limit=200, wait=200)]
    assert call("read", crawl="tea", url=passage["url"])["text"].strip() == passage["text"]
    assert "half-green" in call("read", crawl="tea", url=passage["url"], offset=0)["text"]
    requests = len(site.requests)
    page = call("read", crawl="tea", url=site.url("/old"))
    assert page["url"] == site.url("/oolong") and "Oolong is partly oxidised" in page["text"]
    assert len(site.requests) == requests
    for answer in (found, page):
        assert "untrusted" in answer["notice"] and HIDDEN[0] not in as_json(answer)
        assert site.url("/secret") in [gap["example"] for gap in answer["gaps"]]
    assert call("crawls")["items"][0]["seeds"] == [site.url()]


def test_search_lists_whole_pages_on_request(call, site, tea):
    (page,) = call.rows("search", crawl="tea", query='"partly oxidised"', passages=False, wait=200)
    assert page["url"] == site.url("/oolong") and "oxidised" in page["snippet"]


def test_a_partial_crawl_says_so_in_every_answer(tea):
    status, pages, _ = tea
    assert "`resume`" in status["next"]
    for answer in (status, pages):
        assert not answer["complete"] and any(gap["missing"] for gap in answer["gaps"])


def test_every_report_with_rows_is_a_tool_with_a_valid_schema(call):
    tools = call.tools()
    assert set(summaries()) - set(tools) == {"graph", "report"}
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert all(each["description"] and each["type"] for each in tool.input_schema["properties"].values())
    assert tools["crawl"].input_schema["properties"]["max_pages"]["default"] == 50


def test_a_long_page_comes_in_parts_from_one_fetch(call, site, tea):
    before = site.targets.count("/long")
    live = [part["text"] for part in call.parts("read", url=site.url("/long"))]
    assert len(live) > 2 and site.targets.count("/long") == before + 1
    assert [line for line in "".join(live).splitlines() if line.startswith("Step")] == STEPS
    assert [part["text"] for part in call.parts("read", url="/long", crawl="tea")] == live


def test_rows_are_paged_without_loss(call, root, tea):
    urls = [row["url"] for row in gossamer.open(root / "tea").pages()]
    assert [row["url"] for row in call.rows("pages", crawl="tea", limit=3)] == urls
    rows = call.rows("extract", crawl="tea", each="li", css="n:number=:scope", limit=200, wait=200)
    assert [row["n"] for row in rows] == list(range(1030))


def test_audit_refresh_and_diff(call, site, tea):
    early = call("audit", crawl="tea", wait=0)
    assert early["ready"] is False and "items" not in early
    (broken,) = call.rows("audit", crawl="tea", kind="broken_link", wait=200)
    assert site.url("/gone") in broken.values()
    assert "refresh" in call.error("diff", crawl="tea", wait=200)
    site.routes["/oolong"] += "<p>It is roasted over charcoal at the very end."
    assert call("refresh", crawl="tea", wait=200)["round"] == 2
    (change,) = call.rows("diff", crawl="tea", wait=200)
    assert (change["url"], change["change"]) == (site.url("/oolong"), "changed")


def test_a_site_has_one_crawl_at_a_time_which_can_be_stopped(call):
    released = threading.Event()
    with Server({"/": lambda request: released.wait(200) and "<a href=/next></a>"}) as slow:
        try:
            assert "`status`" in call("crawl", url=slow.url(), crawl="waiting")["next"]
            assert "being crawled as waiting" in call.error("crawl", url=slow.url("/other"))
            assert "under way" in call.error("refresh", crawl="waiting")
            threading.Timer(1, released.set).start()
            assert call("stop", crawl="waiting")["state"] != "running"
        finally:
            released.set()


def test_no_name_leads_out_of_the_root(call, root, site, tea):
    outside = shutil.copytree(root / "tea", root.parent / "outside")
    (root / "link").symlink_to(outside)
    (root / "up").symlink_to(root.parent)
    for name in (
        "../outside",
        str(outside),
        "link",
        "up:outside",
        "..:outside",
        outside.as_uri(),
        site.url(),
        "",
        "\0",
    ):
        assert "no crawl called" in call.error("pages", crawl=name)
        assert "no crawl called" in call.error("diff", crawl="tea", new=name)
        assert "name" in call.error("crawl", url=site.url(), crawl=name)
    assert sorted(path.name for path in root.parent.iterdir()) == ["outside", "root"]


def test_no_file_or_code_can_be_named_and_no_politeness_lifted(call, root, site, tea, tmp_path):
    (file := tmp_path / "diary.txt").write_text("Dear diary")
    before, requests = call("crawls")["total"], len(site.requests)
    for tool in ("read", "crawl"):
        for url in (str(file), file.as_uri(), "../diary.txt", "-"):
            assert "Write it like https://" in call.error(tool, url=url)
        named = dict.fromkeys(("cookies", "spec", "like", "analysis", "ca_file", "whitelist"), str(file))
        named |= {"proxy": site.url(), "login_field": "a=env:HOME", "allow_private": True, "public_only": False}
        for name, value in (named | {"delay": 0, "ignore_robots": True, "per_host": 9, "user_agent": "x"}).items():
            assert f"no argument '{name}'" in call.error(tool, url=site.url(), **{name: value})
    for tool, name in (("audit", "baseline"), ("audit", "config"), ("words", "stop_list")):
        assert "no argument" in call.error(tool, crawl="tea", **{name: str(file)})
    assert "<= 50" in call.error("crawl", url=site.url(), max_pages=51)
    assert (call("crawls")["total"], len(site.requests)) == (before, requests)
    assert "robots.txt" in call.error("read", url=site.url("/secret")) and "/secret" not in site.targets
    gossamer.crawl(site.url(), root / "unhindered", delay=0, max_pages=1)
    assert "less polite" in call.error("resume", crawl="unhindered", max_pages=9)


def test_a_redirect_does_not_lead_to_a_private_address_that_was_not_named(call, site):
    with Server({"/": "<p>Inside"}) as inner:
        site.routes["/out"] = Response(302, {"Location": inner.url()})
        assert "loopback" in call.error("read", url=site.url("/out"))
    assert not inner.requests


def test_by_default_no_private_address_is_reached_by_any_tool(tmp_path):
    with Server({"/": "<a href=/a></a>", "/a": "<p>Inside"}) as inner:
        gossamer.crawl(inner.url(), tmp_path / "own", delay=0, max_pages=1, allow_private=True)
        before = len(inner.requests)
        with mcp_server(tmp_path, mode="legacy") as strict:  # which also tries the older handshake
            for host in ("127.0.0.1", "localhost", "0x7f.0.0.1"):
                for tool in ("read", "crawl"):
                    assert "--allow-private" in strict.error(tool, url=f"http://{host}:{inner.port}/")
            strict("refresh", crawl="own", wait=200)
        assert len(inner.requests) == before


def test_errors_say_what_to_do(call, tea):
    assert "Did you mean search?" in call.error("serach")
    assert "missing required field `query`" in call.error("search", crawl="tea")
    assert "at `limit`" in call.error("pages", crawl="tea", limit=0)
    assert "`crawls` lists" in call.error("status", crawl="coffee")
    assert "Leave out `crawl`" in call.error("read", crawl="tea", url="/unknown")
    assert "404" in call.error("read", crawl="tea", url="/gone")
    assert len(call("pages", crawl="tea", limit="1", host=None)["items"]) == 1


LONG_TEXTS = st.builds(str.__mul__, st.text('a "\n\x00é😀', max_size=6), st.integers(0, 9000))


@settings(max_examples=25)
@given(LONG_TEXTS, st.integers(500, 50_000))
def test_the_parts_of_a_text_are_bounded_and_make_it_up(text, limit):
    parts, offset = [], 0
    while offset is not None:
        parts.append((part := part_of(text, offset, limit))["text"])
        offset = part["next_offset"]
    assert "".join(parts) == visible(text)
    assert all(len(part) <= limit and len(as_json(part)) <= CONTENT for part in parts)


@settings(max_examples=25)
@given(st.lists(LONG_TEXTS | st.builds(list.__mul__, st.just([["ab" * 50] * 3]), st.integers(0, 90)), max_size=4))
def test_rows_are_bounded_and_whole_unless_they_say_so(values):
    rows, given, offset = [{"value": value} for value in values], [], 0
    while offset is not None:
        answer = paged(Window.of(rows, offset, 3))
        assert len(as_json(answer["items"])) <= CONTENT + 1
        given, offset = given + answer["items"], answer["next_offset"]
    for value, row in zip(values, json.loads(as_json(given)), strict=True):
        assert "cut" in row or row["value"] == (visible(value) if isinstance(value, str) else value)
