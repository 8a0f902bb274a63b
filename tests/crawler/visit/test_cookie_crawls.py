"""The cookies that a crawl picks up keep its session, and change nothing else."""

import itertools
import secrets
import subprocess
from urllib.parse import parse_qsl

import pytest
from support import GOSSAMER, eventually
from visiting import everything_in

import gossamer
from gossamer.testing import Response, Server

CHAIN = ["/", *(f"/{a}{b}" for a, b in itertools.product("bcdfghjklmnp", "aeiouy"))]


def cookies_of(request):
    return dict(pair.split("=", 1) for pair in request.headers.get("cookie", "").split("; ") if pair)


def page(path, *links, language="en", cookie=None):
    onward = CHAIN[CHAIN.index(path) + 1 :][:1] if path in CHAIN else []
    anchors = "".join(f'<a href="{href}">link</a>' for href in (*links, *onward))
    body = f'<html lang="{language}"><title>{language}</title><p>About {path} in {language}</p>{anchors}'
    return Response(200, {"Set-Cookie": f"{cookie}; Path=/"} if cookie else {}, body)


def redirect(target, cookie=None):
    return Response(302, {"Location": target} | ({"Set-Cookie": f"{cookie}; Path=/"} if cookie else {}))


def titles(answer, tmp_path, seed="/", **options):
    with Server({"/robots.txt": Response(404)}, fallback=answer) as site:
        done = gossamer.crawl(site.url(seed), tmp_path / "crawl", delay=0, **options)
        found = {row["url"].removeprefix(site.origin): row["title"] for row in done.pages()}
    return [found.get(path) for path in CHAIN]


@pytest.mark.parametrize(
    ("link", "name", "redirects"),
    [
        ("/?lang=de", "lang", False),
        ("/de/", "pll_language", False),
        ("/de/", "site", False),
        ("/deutsch", "NEXT_LOCALE", True),
        ("/switch?to=de", "store", True),
        ("/language/de", "prefs", True),
    ],
)
def test_a_language_link_changes_no_later_page(tmp_path, link, name, redirects):
    def answer(request):
        if request.target == link:
            return redirect("/", f"{name}=de") if redirects else page(link, language="de", cookie=f"{name}=de")
        return page(request.target, link, language=cookies_of(request).get(name, "en"))

    assert set(titles(answer, tmp_path)) == {"en"}


def test_nor_does_one_that_is_kept_in_the_session(tmp_path):
    sessions = {}

    def answer(request):
        session = cookies_of(request).get("PHPSESSID")
        path, _, query = request.target.partition("?")
        if not session and path != "/":
            return Response(403)
        state = sessions.setdefault(session := session or secrets.token_hex(16), {"lang": "en"})
        state.update(parse_qsl(query))
        return page(path, "/?lang=de", language=state["lang"], cookie=f"PHPSESSID={session}")

    assert set(titles(answer, tmp_path)) == {"en"}


def test_the_seeds_language_is_kept(tmp_path):
    def answer(request):
        if request.target.startswith("/?lang="):
            return page("/", "/?lang=en", "/", language=request.target[-2:], cookie=request.target[2:])
        return page(request.target, language=cookies_of(request).get("lang", "en"))

    assert set(titles(answer, tmp_path, "/?lang=de")) == {"de"}


@pytest.mark.parametrize("gate", ["itself", "a detour", "a first page"])
def test_a_gate_that_wants_a_language_opens(tmp_path, gate):
    def answer(request):
        if request.target.startswith("/set?"):
            return redirect(CHAIN[1], f"lang={request.target[-2:]}")
        if "lang" in cookies_of(request) or request.target == "/":
            return page(request.target) if gate != "a first page" or request.target != "/" else CHOOSER
        if gate == "itself":
            return redirect(request.target, "lang=fr")
        return redirect("/set?lang=fr" if gate == "a detour" else "/")

    assert None not in titles(answer, tmp_path)


CHOOSER = '<title>Choose</title><a href="/set?lang=en">English</a>'


@pytest.mark.parametrize("junk", ["one for each page", "unrelated names", "one that grows"])
def test_cookies_never_outgrow_the_server_nor_push_out_those_that_count(tmp_path, junk):
    (tmp_path / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tmine\t{'m' * 900}\n")

    def answer(request):
        sent, at = cookies_of(request), CHAIN.index(request.target)
        if len(request.headers.get("cookie", "")) > 3500:
            return Response(400)
        if at == 0:
            return page("/", cookie="visit=" + "s" * 40)
        if not {"mine", "visit"} <= set(sent) or (at > 40 and "passed" not in sent):
            return Response(403)
        if at == 40 and "passed" not in sent:
            return redirect(request.target, "passed=yes")
        cookie = {
            "one for each page": f"seen_{at}={'x' * 300}",
            "unrelated names": f"{request.target[1:]}={'x' * 300}",
            "one that grows": f"history={sent.get('history', '')}{'x' * 150}",
        }
        return page(request.target, cookie=cookie[junk])

    assert None not in titles(answer, tmp_path, cookies=tmp_path / "cookies.txt")


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (["127.0.0.1 1000000000", "127.0.0.1 0"], "1 cookie of 2 expired, the last on 2001-09-09"),
        (["other.test 0"], "no cookie for the seeds' hosts"),
        (["127.0.0.1 0", "other.test 1000000000"], None),
    ],
)
def test_a_cookie_file_that_cannot_log_in_gets_a_warning(tmp_path, lines, warning):
    rows = (f"{line.replace(' ', ' FALSE / FALSE ')} c{n} hunter2\n" for n, line in enumerate(lines))
    (tmp_path / "jar.txt").write_text("".join(rows))
    notices = []
    titles(lambda _: "<p>Home", tmp_path, cookies=tmp_path / "jar.txt", on_notice=notices.append)
    assert [warning in text and "hunter2" not in text for text in notices if "--cookies" in text] == [True] * bool(
        warning
    )


def test_cookies_outlive_a_kill_and_a_round_starts_without_them(tmp_path):
    def hang(request):
        request.stall()

    with Server({"/": page("", "/next", cookie="basket=tea"), "/next": hang}) as site:
        with subprocess.Popen([*GOSSAMER, "crawl", site.url(), "-o", tmp_path / "out", "--delay=0", "-q"]) as process:
            eventually(lambda: "/next" in site.targets and gossamer.open(tmp_path / "out").status().pages)
            process.kill()
        site.routes["/next"] = "<p>next"
        done = gossamer.crawl((), tmp_path / "out", workers=1)
        assert (site.targets[-1], site.requests[-1].headers["cookie"]) == ("/next", "basket=tea")
        site.requests.clear()
        done.refresh(workers=1)
    assert "cookie" not in site.requests[0].headers


@pytest.mark.parametrize("login", ["auth", "cookies"])
def test_the_session_of_any_login_is_not_kept(visit, tmp_path, login):
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tu\tgiven\n")
    cookie = "u=renewed" if login == "cookies" else "session=renewed"
    with Server({"/": page("", cookie=cookie)}) as site:
        done = visit(site.url(), **{login: tmp_path / "cookies.txt" if login == "cookies" else "ann:secret"})
    assert b"renewed" not in everything_in(done.crawl.path)
