"""What the server refuses."""

import re
from urllib.parse import quote

import pytest
from serving import serving

import gossamer
from gossamer.cockpit.access import MAX_BODY
from gossamer.cockpit.app import VIEWS
from gossamer.testing import Server

FORM = "application/x-www-form-urlencoded"


def test_every_route_needs_the_token(service, tea):
    routes = [(method, path) for path, item in service.get("/openapi.json")["paths"].items() for method in item]
    views = (route for module in VIEWS for route in module.routes.routes)
    routes += [(method, route.path) for route in views for method in route.methods]
    assert len(routes) > 40
    for method, path in routes:
        for given in (None, "Bearer wrong", f"Basic {service.token}"):
            reply = service.ask(method.upper(), re.sub(r"\{\w+\}", "tea", path), Authorization=given)
            assert (reply.status, b"tea" in reply.body) == (401, False), path
    assert service.ask("GET", f"/api/crawls?token={service.token}", Authorization=None).status == 401


def test_the_link_gives_a_cookie_that_only_the_cockpit_can_use(service):
    assert service.ask("GET", "/?token=wr%C3%B6ng", Authorization=None).status == 401
    login = service.ask("GET", f"//elsewhere.test/?token={service.token}", Authorization=None)
    assert (login.status, login.headers["Location"]) == (303, "/elsewhere.test/")
    cookie = login.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and service.token not in cookie

    def status(method, **headers):
        return service.ask(method, "/", Authorization=None, Cookie=cookie.partition(";")[0], **headers).status

    assert status("GET") == 200
    assert status("POST", Origin=service.origin) == 422
    assert status("POST") == 401
    assert [status("POST", Origin=origin) for origin in ("null", "http://127.0.0.1:1", "http://a.test")] == [403] * 3
    assert status("GET", Sec_Fetch_Site="same-site", Sec_Fetch_Dest="image") == 403


def test_host_size_and_policy(service):
    assert service.ask("GET", "/api/crawls", Host=f"localhost:{service.port}").status == 200
    for host in ("rebound.test", "localhost.rebound.test", "rebound.test@127.0.0.1"):
        assert service.ask("GET", "/api/crawls", Host=host).status == 421
    assert service.ask("POST", "/api/specs", Content_Length=str(MAX_BODY + 1)).status == 413
    for path in ("/api/specs", "/api/crawls", "/new"):
        chunks = iter([b"a" * MAX_BODY, b"a"])
        assert service.ask("POST", path, chunks, Content_Type=FORM).status == 413
    for path in ("/", "/absent"):
        policy = service.ask("GET", path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy


def test_names_cannot_leave_the_root(service, tea, tmp_path):
    outside = gossamer.crawl(tea.url(), tmp_path / "outside", max_pages=1, delay=0).path
    (service.root / "linked").symlink_to(outside)
    relative = f"../{tmp_path.name}/outside"
    for name in ("..", relative, relative.replace("/", ":", 1), str(outside), "linked", ".gossamer", "a\0b", "a" * 300):
        assert service.ask("GET", f"/api/crawls/{quote(name, safe='')}").status == 404, name
        assert service.ask("GET", f"/api/crawls/tea/diff?since={quote(name)}").status == 404, name
        assert service.ask("POST", "/api/crawls", {"name": name, "seeds": [tea.url()]}).status in (409, 422), name
    assert "linked" not in [row["name"] for row in service.get("/api/crawls")["items"]]
    service.post("/api/crawls", {"spec": str(outside / "specs/0001.json")}, 404)


@pytest.mark.parametrize(
    "option",
    [
        {"analysis": "own.py:run"},
        {"source": {"type": "mastodon", "url": "http://social.test", "tokenVariable": "HOME"}},
        {"secrets": "cookies"},
        {"cookies": "cookies.txt"},
        {"input_file": "seeds.txt"},
        {"resolve": "a.test:127.0.0.1"},
    ],
)
def test_a_spec_cannot_name_files_code_or_variables(service, tea, option):
    before = service.get("/api/crawls/tea")["spec"]
    service.post("/api/crawls", {"seeds": [tea.url()]} | option, 422)
    assert service.post("/api/crawls/tea/steer", option, 422)
    assert service.get("/api/crawls/tea")["spec"] == before


def test_a_login_cannot_be_steered_to_another_site(service, tea):
    gossamer.crawl(tea.url(), service.root / "member", auth="a:b", max_pages=1, delay=0)
    service.post("/api/crawls/member/steer", {"seeds": [tea.url("/brewing")]})
    assert "login" in service.post("/api/crawls/member/steer", {"seeds": ["http://a.test/"]}, 422)["error"]["message"]


def test_an_exposed_server_crawls_no_private_address(tmp_path):
    with Server({"/": "<a href=/a>a</a>", "/a": "<p>a"}) as inside:
        gossamer.crawl(inside.url(), tmp_path / "begun", max_pages=1, delay=0, allow_private=True)
        asked = len(inside.requests)
        with serving(tmp_path, "--allow-host", "crawls.test", token="sesame") as exposed:
            assert "sesame" not in exposed.link
            assert exposed.ask("GET", "/api/crawls", Host="crawls.test").status == 200
            for seed in (inside.url(), f"http://localhost:{inside.port}/"):
                assert "--allow-private" in exposed.post("/api/crawls", {"seeds": [seed]}, 422)["error"]["message"]
            form = f"action=preview&htmlCrawlSpec.seedURLs={inside.url()}"
            form += "&onlineAnalysisConfig.topicPreferences[0].topicIdentifier=tea"
            assert b"not a public address" in exposed.ask("POST", "/new", form, Content_Type=FORM).body
            # What gets past the early check is still stopped when it connects.
            exposed.post("/api/crawls/begun/steer", {"max_pages": 5})
            exposed.post("/api/crawls/begun/resume")
            assert exposed.ended("begun")["outcomes"] == {"fetched": 1, "refused": 1}
        assert len(inside.requests) == asked
        with serving(tmp_path, "--allow-host", "crawls.test", "--allow-private") as permissive:
            permissive.post("/api/crawls", {"name": "allowed", "seeds": [inside.url()], "delay": 0}, 201)
            assert permissive.ended("allowed")["pages"] == 2
