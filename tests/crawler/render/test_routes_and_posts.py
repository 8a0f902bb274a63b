"""Routes behind a fragment, and the POST requests of pages."""

import random
import re

from archive_sites import records
from members import Members
from scripted_pages import gaps, running, shown
from visiting import Visited, everything_in, links, moved, paths, robots

import gossamer
from gossamer.testing import Response, Server
from gossamer.web.html import read_page
from gossamer.web.keys import key_in, parse_key, request_key, screenshot_key, warc_fields
from gossamer.web.routes import document_of, page_url

ROUTES = {
    "": f"<h1 id=top>Home</h1>{links('#/?id=top', '#/green?id=brewing', '#!/black', '#/', '#!')}",
    "#/green": links("#/item?n=1", "#/item?n=2", "#/logout"),
    "#!/black": "Black tea",
    "#/item?n=1": "Sencha",
    "#/item?n=2": "Matcha",
}
APP = f"<link rel=canonical href=/app/><div id=app></div><script>app.innerHTML = {ROUTES}[location.hash]</script>"


def rebuilt(crawl):
    (crawl.crawl.path / "shards/000/state.sqlite").unlink()
    crawl.crawl.verify(repair=True)
    assert crawl.crawl.verify().ok
    return gossamer.open(crawl.crawl.path)


def test_routes_are_pages(render):
    with Server({"/app/": APP, "/robots.txt": robots("Disallow: /*?")}) as site:
        crawl = render(site.url("/app/"), scope="path", per_host=2)
    home = site.url("/app/")
    assert (sorted(crawl.pages), set(paths(site))) == (sorted(home + route for route in ROUTES), {"/app/"})
    assert "Matcha" in crawl.text(home + "#/item?n=2")
    assert {target for source, target in crawl.crawl.graph() if source == home + "#/green"} >= {home + "#/item?n=1"}
    assert (home + "#/green", home) not in set(crawl.crawl.graph())
    assert gaps(crawl) == {"action": 1}
    before = {url: crawl.crawl.body(url) for url in crawl.pages}
    again = rebuilt(crawl)
    assert {row["url"]: again.body(row["url"]) for row in again.pages()} == before


def test_a_plain_crawl_names_the_routes_that_it_passes_over(render):
    with Server({"/app": moved("/app/"), "/app/": APP}) as site:
        crawl = render(site.url("/app#!/black"), render="never")
        assert (crawl.pages, gaps(crawl)["routes"], crawl.crawl.status().complete) == ([site.url("/app/")], 1, False)
        crawl = render(max_depth=0)
    assert b"Black tea</div>" in crawl.crawl.body(site.url("/app#!/black"))
    assert "routes" not in gaps(crawl)


def test_what_only_looks_like_a_route(tmp_path):
    with Server({"/other": ""}) as site:
        hrefs = links("#/", "#!", "#/named", "/other#top", "/schema.json#/definitions", "http://elsewhere.test/#!/x")
        site.routes["/"] = f"<script></script><p id=/named>{'Prose. ' * 40}{hrefs}"
        crawl = Visited(tmp_path, [site.url()], {})
    assert gaps(crawl) == {"error": 1, "out_of_scope": 1}


def test_any_link_gives_a_key_that_is_its_own():
    dice = random.Random(1)
    parts = ["#", "#/", "#!", "/", "?", "a", "é", " ", "\n", "%", "=", "&", "screenshot", "POST-" + "0" * 40, "\ud800"]
    for _ in range(1000):
        href = "x" + "".join(dice.choices(parts, k=dice.randrange(6)))
        url = page_url(href, "http://site.test/")
        assert (url.isascii(), page_url(url), parse_key(url)) == (True, url, ("GET", url))
        keys = [url, screenshot_key(url), request_key("POST", document_of(url), href.encode(errors="replace"))]
        assert [key_in(warc_fields(key)) for key in keys] == keys
        page = read_page(f'<script></script><a href="{href}">'.encode(errors="replace"), url, "text/html")
        assert all(page_url(link) == link for link in page.links)


def api(request):
    return f"<b>{request.method} {request.body.decode()}</b>" if request.method == "POST" else "<b>by GET</b>"


def asked(site):
    return [(request.method, request.target) for request in site.requests if request.target != "/robots.txt"]


def test_a_pages_posts_are_archived_and_never_stand_for_a_get(render, tmp_path):
    source = "return [...await Promise.all(['a', 'b'].map(body => attempt('/api', {method: 'POST', body})))]"
    with Server({"/": running(source), "/api": api}) as site:
        crawl = render(site.url())
        assert shown(crawl, site.url()) == "<b>POST a</b>,<b>POST b</b>"
        assert [row["url"] for row in rebuilt(crawl).pages(all=True)] == [site.url()]
        render(retry_failed=True).crawl.refresh()
        crawl.crawl.recrawl(tmp_path / "again")
        assert ("GET", "/api") not in asked(site)
        assert render(site.url("/api")).crawl.body(site.url("/api")) == b"<b>by GET</b>"
    sent = [record for record in records(crawl.crawl.path) if record.kind == "request" and record.url.endswith("/api")]
    assert sorted(record.payload for record in sent) == [b"", b"a", b"b"]


def test_no_form_is_sent_and_no_post_to_another_site_or_an_action(render):
    forms = "<form method=post action=/comment></form><form action=/search><input name=q></form>"
    with Server(fallback=Response(200, {"Access-Control-Allow-Origin": "*"}, "")) as site:
        targets = ["/cart/add", f"http://other.test:{site.port}/api", "/comment"]
        source = f"""for (const form of document.forms) {{ form.submit(); form.requestSubmit() }}
            return Promise.all({targets}.map(url => attempt(url, {{method: 'POST', body: new FormData()}})))"""
        site.routes["/"] = running(source).replace("<body>", f"<body>{forms}")
        crawl = render(home := f"http://site.test:{site.port}/", resolve=["*.test:127.0.0.1"], allow_private=True)
    assert (shown(crawl, home), asked(site)) == ("denied,denied,denied", [("GET", "/")])
    assert gaps(crawl) == {"render_denied": 1}


def test_a_form_login_holds_in_the_browser_and_its_cookie_is_not_stored(render):
    with Members(pages=0, lasts=1) as site:
        site.extra = running("return [await attempt('/data'), document.cookie]")
        crawl = render(site.url(), login=site.login, render="always")
    assert re.search(r"For members: /data.*sid=0xxx", shown(crawl, site.url()))
    assert not [cookie for cookie in site.cookies if cookie.encode() in everything_in(crawl.crawl.path)]


def test_with_a_login_a_post_must_be_allowed_and_its_body_is_not_stored(render):
    source = "return attempt('/api', {method: 'POST', body: 'pass' + 'word'})"
    with Server({"/": running(source), "/api": lambda request: str(len(request.body))}) as site:
        crawl = render(site.url(), auth="ann:x")
        assert (asked(site), gaps(crawl)) == ([("GET", "/")], {"render_post": 1})
        crawl = render(auth="ann:x", render_post=True)
    assert (shown(crawl, site.url()), gaps(crawl)) == ("8", {})
    assert b"POST /api" in crawl.archive()
    assert b"password" not in crawl.archive()
