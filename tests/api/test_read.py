"""One page or document as Markdown."""

import pytest
from corpus_prose import ENGLISH
from document_files import PICTURE, pdf, served, wrapped
from support import run
from visiting import moved, paths, robots

import gossamer
from gossamer.testing import Response, Server

PAGE = f"""<title>Rivers</title><nav><a href=/other>Other</a></nav>
<main><h1>Rivers</h1><p>{ENGLISH}</p><p class=more>See <a href=map><em>the</em> map</a> for all of them.</p></main>"""
BOT_CHECK = "<title>Just a moment...</title><p>Checking your browser before you go on."
LOGIN = "<title>Log in</title><form><input name=user><input type=password></form>"


@pytest.fixture
def site():
    routes = {
        "/robots.txt": robots("Disallow: /secret"),
        "/a/page": PAGE,
        "/old": moved("/a/page"),
        "/a.pdf": served(pdf(wrapped(ENGLISH, 100), links=["/other"])),
        "/scan.pdf": served(pdf(PICTURE)),
        "/a.png": served(b"\x89PNG", "image/png"),
        "/guarded": BOT_CHECK,
        "/challenged": Response(403, {"cf-mitigated": "challenge"}, PAGE),
        "/members": moved("/login"),
        "/login": LOGIN,
        "/cut": Response(200, {"Content-Length": "9000", "Connection": "close"}, PAGE),
        "/empty": "<title>Nothing</title>",
    }
    with Server(routes) as server:
        yield server


def test_a_page_is_markdown_with_its_links_and_nothing_else_is_fetched_or_left(site, tmp_path):
    printed = run("read", site.url("/old"), cwd=tmp_path)
    assert printed.stdout == (
        f'---\nurl: "{site.url("/a/page")}"\ntitle: "Rivers"\nlanguage: "en"\n---\n\n'
        f"# Rivers\n\n{ENGLISH}\n\nSee [*the* map]({site.url('/a/map')}) for all of them.\n"
    )
    assert not printed.stderr and not list(tmp_path.iterdir())
    assert paths(site) == ["/old", "/a/page"]
    assert gossamer.read(site.url("/a/page")) == printed.stdout


def test_a_document_by_url_file_and_stdin(site, tmp_path):
    (tmp_path / "a.pdf").write_bytes(site.routes["/a.pdf"].body)
    (tmp_path / "saved").write_text(PAGE)
    assert run("read", site.url("/a.pdf")).stdout.endswith(f"---\n\n{ENGLISH}\n")
    assert paths(site) == ["/a.pdf"]
    assert ENGLISH in gossamer.read(tmp_path / "saved") and "<" not in gossamer.read(tmp_path / "saved")
    assert run("read", "-", input=PAGE).stdout.endswith("See *the* map for all of them.\n")
    with (tmp_path / "a.pdf").open("rb") as file:
        run("read", "-", "-o", tmp_path / "a.md", stdin=file)
    assert (tmp_path / "a.md").read_text().endswith(f"---\n\n{ENGLISH}\n")


def test_selectors_narrow_the_text(site):
    url = site.url("/a/page")
    assert gossamer.read(url, select="nav").endswith(f"---\n\n[Other]({site.url('/other')})\n")
    assert gossamer.read(url, drop=[".more", "h1"]).endswith(f"---\n\n{ENGLISH}\n")
    assert "that --select matches" in run("read", url, "--select", "aside", code=1).stderr
    assert "not a CSS selector" in run("read", url, "--drop", "p[", code=2).stderr


def test_it_takes_the_options_of_a_request(site):
    run("read", site.url("/a/page"), "--header", "X-Key: 7", "--user-agent", "reader")
    assert (site.requests[-1].headers["x-key"], site.requests[-1].headers["user-agent"]) == ("7", "reader")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/gone", "HTTP 404"),
        ("/secret", "robots.txt"),
        ("/guarded", "a bot check"),
        ("/challenged", "a bot check"),
        ("/members", "login"),
        ("/cut", "Cannot read all of .* closed before"),
        ("/scan.pdf", "scanned"),
        ("/a.png", "it is image/png"),
        ("/empty", "has no text"),
    ],
)
def test_what_is_not_the_whole_page_is_an_error(site, path, cause):
    with pytest.raises(gossamer.GossamerError, match=cause):
        gossamer.read(site.url(path), retries=0, timeout=3)


def test_errors_print_no_text(site):
    done = run("read", site.url("/a/page"), "--max-bytes", "100", code=1)
    assert not done.stdout and "Raise --max-bytes" in done.stderr
    assert "No such file" in run("read", "mistyped.pdf", code=2).stderr
