"""The address guard, logins, proxies and TLS, in whole crawls. Every address is one of the test's own listeners."""

import ssl
from base64 import b64encode

import pytest
from fetching import certified, fake_dns, proxy_to
from support import run
from visiting import everything_in, links, moved, paths, robots

from gossamer.errors import UsageError
from gossamer.fetch import guard, resolver, routes
from gossamer.testing import Response, Server

SPELLINGS = [
    *(
        "127.0.0.1",
        "127.1",
        "2130706433",
        "0x7f000001",
        "0177.0.0.1",
        "127.0.0.1.",
        "１２７。０。０。１",
        "%31%32%37.0.0.1",
    ),
    *("[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "localhost", "LOCALHOST.", "a.localhost", "site.test@127.0.0.1"),
    "inner.test",
]


@pytest.mark.parametrize("ignore_robots", [False, True])
def test_no_link_redirect_or_asset_leads_to_a_private_address(visit, ignore_robots):
    with Server(fallback="private") as inner, fake_dns({"inner.test": ["127.0.0.1"]}):
        hrefs = [f"http://{name}:{inner.port}/{number}" for number, name in enumerate(SPELLINGS)]
        page = links(*hrefs, "/go") + f'<img src="{inner.url("/image")}">'
        with Server({"/": page, "/go": moved(inner.url("/hop"))}) as site:
            crawl = visit(site.url(), scope="web", assets=True, ignore_robots=ignore_robots)
    assert not inner.requests
    assert len(crawl.having("refused")) == len(SPELLINGS) + 2
    assert "--allow-private" in crawl[inner.url("/hop")].reason


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_seed_or_its_robots_txt_cannot_redirect_to_a_private_address(visit, path):
    with Server(fallback="private") as inner, Server({"/": "page", path: moved(inner.url())}) as site:
        crawl = visit(site.url())
    assert (inner.requests, crawl.pages) == ([], [])
    assert any("loopback" in crawl[url].reason for url in crawl.having("refused"))


def test_what_was_refused_is_fetched_once_it_is_allowed(visit):
    with Server({"/": "private"}) as inner, Server({"/": links(inner.url())}) as site:
        assert visit(site.url(), scope="web").pages == [site.url()]
        assert visit(allow_private=True).pages == [site.url(), inner.url()]


def test_a_public_seed_that_turns_private_is_refused(visit, monkeypatch):
    """Our own listener plays the public address, until its name is resolved again."""

    def home(request):
        kinds["127.0.0.1"] = "loopback"
        return links("/next")

    kinds = {"127.0.0.1": "public"}
    monkeypatch.setattr(guard, "address_kind", kinds.get)
    monkeypatch.setattr(resolver, "DNS_SECONDS", 0)
    monkeypatch.setattr(routes, "ROUTE_SECONDS", 0)
    with Server({"/": home}) as site, fake_dns({"site.test": ["127.0.0.1"]}):
        crawl = visit(f"http://site.test:{site.port}/")
    assert paths(site) == ["/"]
    assert "was public" in crawl[f"http://site.test:{site.port}/next"].reason


def test_only_http_and_https_are_fetched(visit, tmp_path):
    (tmp_path / "local.html").write_text("<p>a local file")
    with Server() as other:
        targets = [(tmp_path / "local.html").as_uri(), f"ftp://{other.host}/"]
        with Server({"/": links(*targets, "/0", "/1"), "/0": moved(targets[0]), "/1": moved(targets[1])}) as site:
            crawl = visit(site.url(), scope="web", allow_private=True)
    assert (crawl.pages, other.requests) == ([site.url()], [])
    assert crawl.having("invalid") == {site.url("/0"), site.url("/1")}


def test_a_login_stays_with_its_site_and_out_of_the_folder(visit, tmp_path):
    def members(request):
        sent = [request.headers.get(name, "") for name in ("authorization", "x-key", "cookie")]
        if sent[:2] != [f"Basic {basic}", "key-secret"] or "session=jar-secret" not in sent[2]:
            return Response(401)
        return Response(200, {"Set-Cookie": "seen=from-the-server"}, links("/inside", "/away", f"{away}/linked"))

    basic = b64encode(b"ann:auth-secret").decode()
    (tmp_path / "cookies.txt").write_text("site.test\tFALSE\t/\tFALSE\t0\tsession\tjar-secret\n")
    with Server(fallback="elsewhere") as other:
        away = f"http://other.test:{other.port}"
        with Server({"/": members, "/inside": members, "/away": moved(f"{away}/hop")}) as site:
            crawl = visit(
                f"http://site.test:{site.port}/",
                allow=[f"other.test:{other.port}"],
                resolve=["*.test:127.0.0.1"],
                auth="ann:auth-secret",
                header=["X-Key: key-secret"],
                cookies=tmp_path / "cookies.txt",
            )
    assert len(crawl.pages) == 4
    assert not {"authorization", "x-key", "cookie"} & {name for request in other.requests for name in request.headers}
    stored = everything_in(crawl.crawl.path)
    assert not [secret for secret in ("auth-secret", "key-secret", "jar-secret", basic) if secret.encode() in stored]
    assert b"Set-Cookie: seen=from-the-server" in stored
    assert b"\nCookie:" not in stored
    with pytest.raises(UsageError, match="--auth"):
        visit()


def test_a_login_does_not_follow_a_seed_that_moves_away(visit):
    with Server({"/": "elsewhere"}) as other, Server({"/": moved(other.url())}) as site:
        assert visit(site.url(), allow_private=True, auth="ann:secret").pages == [other.url()]
    assert not any("authorization" in request.headers for request in other.requests)


def test_a_password_in_a_seed_is_not_stored(tmp_path):
    with Server({"/": "page"}) as site:
        done = run("crawl", f"http://ann:url-secret@{site.host}/", "-o", tmp_path, "--delay", 0)
    assert b"url-secret" not in everything_in(tmp_path) + done.stderr.encode()


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("given_by", ["option", "variable"])
def test_a_crawl_through_a_proxy(visit, tmp_path, monkeypatch, scheme, given_by):
    context, ca_file = certified(tmp_path, "site.test")
    login = "Basic " + b64encode(b"ann:proxy-secret").decode()
    pages = {"/": links("/a", "/closed"), "/a": "a", "/robots.txt": robots("Disallow: /closed")}
    with (
        Server(pages, tls=context if scheme == "https" else None) as site,
        proxy_to(site, login) as proxy,
        fake_dns({}),
    ):
        address = f"http://ann:proxy-secret@{proxy.host}"
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv(f"{scheme}_proxy", address if given_by == "variable" else "")
        crawl = visit(f"{scheme}://site.test/", ca_file=ca_file, proxy=address if given_by == "option" else None)
    assert crawl.pages == [f"{scheme}://site.test/", f"{scheme}://site.test/a"]
    stored = everything_in(crawl.crawl.path)
    assert b"proxy-secret" not in stored
    assert login.encode() not in stored


@pytest.mark.parametrize("remedy", ["ca_file", "der", "insecure"])
def test_an_untrusted_certificate_is_reported_and_can_be_accepted(visit, tmp_path, remedy):
    context, ca_file = certified(tmp_path, "127.0.0.1")
    (tmp_path / "ca.der").write_bytes(ssl.PEM_cert_to_DER_cert((tmp_path / "ca.pem").read_text()))
    options = {"ca_file": {"ca_file": ca_file}, "der": {"ca_file": tmp_path / "ca.der"}, "insecure": {"insecure": True}}
    with Server({"/": links("/a"), "/a": "a"}, tls=context) as site:
        assert "certificate is not trusted" in visit(site.url())[site.url()].reason
        assert not site.requests
        assert visit(max_pages=1, **options[remedy]).pages == [site.url()]
        assert len(visit(max_pages=2).pages) == 2
