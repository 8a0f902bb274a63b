import gzip
import itertools
import os
import re

import pytest
from members import FORM, PASSWORD, REFUSALS, Members
from support import run
from visiting import everything_in, links, moved, paths, robots

import gossamer
from gossamer import GossamerError, UsageError
from gossamer.testing import Response, Server


def assert_all_inside(done, site):
    assert len(done.pages) == site.pages + 1
    assert all(f"For members: {url.removeprefix(site.origin)}" in done.text(url) for url in done.pages[-2:])
    assert done.archive().count(b"For members") == site.pages + 1
    assert done.archive().count(b"WARC-Type: response") == site.pages + 2  # and robots.txt


def assert_no_secret(folder, site):
    stored = everything_in(folder)
    assert b"For members" in stored
    assert not [each for each in (*site.cookies, "pa55", "csrf", "Cookie:") if each.encode() in stored]


def test_it_logs_in_once_and_stores_nothing_of_that(visit):
    with Members() as site:
        done = visit(site.url(), login=site.login)
    assert_all_inside(done, site)
    assert_no_secret(done.crawl.path, site)
    assert (len(site.posts), site.targets[:4]) == (1, ["/robots.txt", "/login", "/login", "/account"])
    assert done.crawl.status().complete


@pytest.mark.parametrize("per_host", [1, 4])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_lapsed_answer_is_never_the_page(visit, refusal, per_host):
    with Members(pages=12, lasts=4, refusal=refusal) as site:
        done = visit(site.url(), login=site.login, per_host=per_host)
    assert_all_inside(done, site)
    assert len(site.posts) == 4


@pytest.mark.parametrize("refusal", ["redirect", "form", "403"])
def test_a_lapse_is_found_on_a_site_with_no_way_out(visit, refusal):
    with Members(lasts=3, refusal=refusal, logout="") as site:
        assert_all_inside(visit(site.url(), login=site.login), site)


def test_a_session_whose_cookie_is_gone_is_renewed_without_a_sign(visit):
    with Members(refusal="teaser", logout="") as site:
        site.routes["/p/3"] = Response(200, {"Set-Cookie": "sid=; Path=/; Max-Age=0"}, "<p>For members: /p/3")
        assert_all_inside(visit(site.url(), login=site.login), site)
    assert len(site.posts) == 2


@pytest.mark.parametrize(("logout", "most"), [('<a href="/logout">Out</a>', 1), ("", 3)])
def test_pages_that_the_account_may_not_see_make_no_loop(visit, logout, most):
    with Members(logout=logout) as site:
        site.routes |= {f"/p/{n}": Response(403 if n % 2 else 404, body=f"<p>No {n}") for n in range(1, 8)}
        done = visit(site.url(), login=site.login)
    assert len(done.having("http_error")) == 7
    assert len(site.posts) == most


@pytest.mark.parametrize(
    "rejection",
    [
        None,
        Response(401),
        Response(422, body="No."),
        Response(200, body="<p>Invalid username or password. <a href=/login>Again</a>"),
        Response(200, {"Content-Type": "application/json"}, '{"error": "wrong password"}'),
        moved("/login?error=1"),
        moved("/"),
        Response(200, body="<p>Our home page. <a href=/login>Members</a>"),
        Response(200, body="<p>Thank you."),
    ],
)
def test_a_wrong_password_is_one_error_after_one_try(visit, tmp_path, rejection):
    with Members() as site:
        site.rejection = (lambda: rejection) if rejection else site.rejection
        with pytest.raises(GossamerError, match=r"The login at \S+ failed: .*--login-field") as caught:
            visit(site.url(), site.url("/p/1"), site.url("/p/2"), login=site.login | {"password": "nope"}, per_host=4)
        assert len(site.posts) == 1
        assert ('says "Wrong password for ***."' in str(caught.value)) == (rejection is None)
        assert_all_inside(visit(login=site.login), site)


def test_the_password_goes_to_no_other_origin_and_into_no_url(tmp_path):
    with Members() as site, Server() as other:
        form = FORM.format(complaint="", action="/login", token="")
        routes = {
            "would send its fields to": FORM.format(complaint="", action=other.url("/in"), token=""),
            "they go only to": lambda request: form if request.method == "GET" else moved(other.url("/in"), 307),
            "password in a URL": form.replace(' method="post"', ""),
            "has no login form": "<p>Nothing",
            "answers HTTP 404": Response(404),
            "has the fields user, pw. Use": form.replace('name="name"', 'name="user"').replace(
                'e="password">', 'e="pw">'
            ),
            "redirects more than": moved("/login"),
        }
        for number, (message, site.routes["/login"]) in enumerate(routes.items()):
            with pytest.raises(GossamerError, match=message):
                gossamer.crawl(site.url(), tmp_path / str(number), login=site.login, delay=0, workers=1)
    assert not other.requests
    assert (len(site.posts), [target for target in site.targets if "pa55" in target]) == (1, [])


@pytest.mark.parametrize("fields", [("name", "password"), (":user", ":password")])
def test_the_name_may_be_asked_first(visit, fields):
    with Members() as site:
        first = '<form method=post action="/second"><input name=name></form>'
        site.routes |= {
            "/first": first,
            "/second": lambda request: moved("/login") if request.body == b"name=ann" else "",
        }
        login = {"url": site.url("/first"), **dict(zip(fields, ("ann", PASSWORD), strict=True))}
        assert_all_inside(visit(site.url(), login=login), site)


@pytest.mark.parametrize("logout", ['<a href="/logout">x</a>', '<a href="/bye">Sign out</a>'])
def test_no_logout_link_is_followed_even_with_the_other_actions(visit, logout):
    with Members(logout=logout) as site:
        done = visit(site.url(), login=site.login, follow_actions=True)
    assert not {"/logout", "/bye"} & set(site.targets)
    assert [gap.kind for gap in done.crawl.status().gaps] == ["logout"]
    assert done.crawl.status().complete


def test_a_link_that_logs_out_in_disguise_costs_one_login(visit):
    with Members() as site:
        site.extra = links("/bye", "/p/last")
        done = visit(site.url(), login=site.login)
    assert "For members" in done.text(site.url("/p/last"))
    assert len(site.posts) <= 3


def test_a_language_link_is_requested_with_the_login(visit):
    with Members(pages=0) as site:
        site.extra = links("/p?lang=de")
        assert "For members" in visit(site.url(), login=site.login).text(site.url("/p?lang=de"))


def test_a_page_that_prints_the_secrets_is_masked(visit):
    def debug(request):
        body = f'<p>For members {request.headers["cookie"]} <input value="{PASSWORD}"> {site.logout}'
        return Response(
            200, {"Content-Encoding": "gzip", "X-Echo": request.headers["cookie"]}, gzip.compress(body.encode())
        )

    with Members() as site:
        site.routes["/p/1"] = debug
        done = visit(site.url(), login=site.login)
    assert "sid=0xxx" in done.text(site.url("/p/1"))
    assert_no_secret(done.crawl.path, site)


def test_the_login_keeps_the_hosts_pace(visit):
    with Members(pages=3, lasts=2) as site:
        site.routes["/robots.txt"] = robots("Crawl-delay: 0.05")
        assert_all_inside(visit(site.url(), login=site.login, per_host=3), site)
    assert min(b.time - a.time for a, b in itertools.pairwise(site.requests[1:])) > 0.02


def test_a_login_that_is_down_for_a_moment_costs_no_url(visit):
    with Members() as site:
        answers, works = iter([Response(503)]), site.routes["/login"]
        site.routes["/login"] = lambda request: next(answers, None) or works(request)
        assert_all_inside(visit(site.url(), login=site.login, retries=0), site)


def test_commands_take_values_from_the_environment_and_ask_for_them_again(tmp_path):
    folder, env = tmp_path / "out", os.environ | {"PW": PASSWORD}
    with Members() as site, Server({"/": "<p>public"}, address="127.0.0.2") as other:
        login = ["--login", site.url("/login"), "--login-field", "name=ann", "--login-field", "password=env:PW"]
        seeds = site.url(), other.url()
        said = run("crawl", *seeds, "-o", folder, "--delay=0", "--max-pages=3", "--workers=2", *login, env=env).stderr
        assert re.search(r"gossamer resume .* --login \.\.\. --login-field \.\.\.", said)
        failed = run("resume", folder, "--max-pages=", *login, env=env | {"PW": "wrong"}, code=1).stderr
        assert (failed.count("Wrong password"), failed.count("--login-field ...")) == (1, 1)
        assert "Give --login, --login-field again" in run("resume", folder, code=2).stderr
        assert "PW is not set" in run("resume", folder, *login, code=2).stderr
        said += run("resume", folder, "--max-pages=", *login, env=env).stderr
    assert (gossamer.open(folder).status().pages, len(site.posts), paths(other)) == (10, 3, ["/"])
    assert "pa55" not in said
    assert_no_secret(folder, site)


def test_read_check_and_refresh_log_in(tmp_path):
    with Members() as site:
        assert "For members" in gossamer.read(site.url("/p/1"), login=site.login)
        assert gossamer.check(site.url(), login=site.login).pages > site.pages
        done = gossamer.crawl(site.url(), tmp_path / "out", login=site.login, delay=0, workers=1)
        site.lasts, site.refusal = 3, REFUSALS["404"]
        assert not list(done.refresh(login=site.login, workers=1).diff())
    assert_no_secret(done.path, site)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"login": "http://site.test/"}, "needs the form's fields"),
        ({"login": {"name": "secret"}}, "needs the page"),
        ({"login_field": "a=secret"}, "needs the page"),
        ({"login": "http://site.test/", "login_field": ["secret"]}, "NAME=VALUE"),
        ({"login": {"url": "ftp://site.test/", "a": "secret"}}, "only http"),
        ({"login": {"url": "http://site.test/", "a": None}}, "must be text"),
    ],
)
def test_a_faulty_login_is_refused_before_a_folder_is_made(tmp_path, options, message):
    with Server() as site, pytest.raises(UsageError, match=message) as caught:
        gossamer.crawl(site.url(), tmp_path / "out", **options)
    assert "secret" not in str(caught.value)
    assert not (tmp_path / "out").exists()
