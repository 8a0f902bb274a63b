"""What `--assets` captures, and the form of the records."""

import gzip
import zlib

from archive_sites import PIXEL, crawl, record_of, records, typed

from gossamer.testing import Response, Server

HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n"
CHUNKED = HTML + b"Transfer-Encoding: chunked\r\n"


def stored(folder):
    kept = [record for record in records(folder) if record.kind in ("response", "revisit")]
    return {record.url for record in kept if record.http.get_statuscode() == "200"}


def test_everything_that_a_page_needs_to_display(tmp_path):
    page = """<!doctype html><link rel=stylesheet href=/css/main.css><link rel=icon href=/icon.png>
        <link rel=preload as=font href=/early.woff2><link rel=modulepreload href=/module.js>
        <style>@import "/css/inline.css"; p { background: url(/inline.png) }</style><script src=/app.js></script>
        <p style="background: url('/attribute.png')"><img src=/a.png srcset="/a,2x.png 2x, /a3.png 900w">
        <picture><source srcset="/b.webp"><img src="data:image/gif;base64,AAAA"></picture><img src=/moved.png>
        <video src=/film.mp4 poster=/poster.jpg><track src=/words.vtt></video><audio><source src=/song.ogg></audio>
        <object data=/figure.svg></object><input type=image src=/button.png><svg><image href="/drawn.png"/></svg>"""
    sheets = {
        "/css/main.css": '@import url(deep/more.css); /* url(/comment.png) */ a { background: url( "../up.png" ) }',
        "/css/deep/more.css": "@import '../main.css'; @font-face { src: url(f.woff2) format('woff2'), url(f.ttf#x) }",
        "/css/inline.css": 'b { background: image-set("set.png" 1x) }',
    }
    files = """/icon.png /early.woff2 /module.js /inline.png /app.js /attribute.png /a.png /a,2x.png /a3.png /b.webp
        /film.mp4 /poster.jpg /words.vtt /song.ogg /figure.svg /button.png /drawn.png /up.png /css/deep/f.woff2
        /css/deep/f.ttf /css/set.png /target.png"""
    routes = {path: typed("text/css", text) for path, text in sheets.items()}
    routes |= {path: typed("application/octet-stream", path) for path in files.split()}
    with Server(routes | {"/": page, "/moved.png": Response(302, {"Location": "/target.png"})}) as site:
        crawl(site.url(), tmp_path / "plain")
        assert site.targets == ["/robots.txt", "/"]
        done = crawl(site.url(), tmp_path / "assets", assets=True, max_depth=0, max_pages=1)
    assert stored(done.path) == {site.url(path) for path in ("/", *routes)}
    assert "/comment.png" not in site.targets
    assert done.body(site.url("/film.mp4")) == b"/film.mp4"


def test_pictures_that_scripts_load_are_guessed_and_a_wrong_guess_is_no_finding(tmp_path):
    page = r"""<img data-src=/lazy.png data-srcset="/lazy2.png 2x"><script>show("\/slides\/one.jpg", 'no.gif')</script>
        <script>for (const flag of ["fi.svg"]) html += '<img src="/flags/' + flag + '">'</script>
        <script type=application/ld+json>{"image": "/never-shown.png"}</script>"""
    routes = {
        path: typed("image/png", path) for path in ("/lazy.png", "/lazy2.png", "/slides/one.jpg", "/flags/fi.svg")
    }
    with Server(routes | {"/": page}) as site:
        crawl(site.url(), tmp_path, check_assets=True, max_pages=1)
        assert site.targets == ["/robots.txt", "/"]
        done = crawl(site.url(), tmp_path, assets=True)
    assert sorted(site.targets) == sorted(["/robots.txt", "/", "/no.gif", *routes])
    assert stored(done.path) == {site.url(path) for path in ("/", *routes)}
    assert not list(done.audit("broken"))


def test_a_script_cannot_cause_many_guesses(tmp_path):
    with Server({"/": f"<script>{[f'{number}.png' for number in range(500)]}</script>"}) as site:
        crawl(site.url(), tmp_path, assets=True)
    assert len(site.targets) == 2 + 50


def test_other_hosts_are_asked_politely_and_not_crawled(tmp_path):
    routes = {
        "/robots.txt": typed("text/plain", "User-agent: *\nDisallow: /secret"),
        "/s.css": typed("text/css", "a { background: url(bg.gif) }"),
        "/bg.gif": typed("image/gif", PIXEL),
        "/not-an-image": '<a href="/onward">a page</a>',
    }
    with Server(routes) as other:
        embeds = f"<img src={other.url('/secret.gif')}><img src={other.url('/not-an-image')}>"
        page = f"<link rel=stylesheet href={other.url('/s.css')}>{embeds}<a href={other.url('/page')}>x</a>"
        with Server({"/": page}) as site:
            done = crawl(site.url(), tmp_path, assets=True, allow_private=True, delay=0.1)
    assert other.targets[0] == "/robots.txt"
    assert sorted(other.targets) == sorted(routes)
    assert other.requests[-1].time - other.requests[0].time > 0.2
    assert [row["url"] for row in done.pages()] == [site.url()]


def test_digests_and_headers_describe_the_stored_bytes(tmp_path):
    """W01 and W02."""
    zipped = gzip.compress(b"<p>zipped")
    routes = {
        "/1": CHUNKED + b"\r\n5\r\nhello\r\n6\r\n world\r\n0\r\n\r\n",
        "/2": CHUNKED + b"\r\nb\r\nhello world\r\n0\r\n\r\n",
        "/3": "hello world",
        "/4": CHUNKED + b"Content-Encoding: gzip\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped),
        "/5": Response(200, {"Content-Encoding": "gzip"}, zipped),
    }
    with Server(routes) as site:
        done = crawl([site.url(path) for path in routes], tmp_path)
    answers = [record for record in records(tmp_path) if record.kind in ("response", "revisit")][1:]
    assert [record.kind for record in answers] == ["response", "revisit", "revisit", "response", "revisit"]
    digests = [record.fields["WARC-Payload-Digest"] for record in answers]
    assert digests[:3] == ["sha1:FKXGYNOJJ7H3IFO35FPUBC445EPOQRXN"] * 3
    assert digests[3] == digests[4]
    for record, payload in zip(answers, [b"hello world"] * 3 + [zipped] * 2, strict=True):
        assert record.http.get_header("Transfer-Encoding") is None
        assert record.http.get_header("Content-Length") == str(len(payload))
        assert record.http.get_header("Content-Encoding") == ("gzip" if payload is zipped else None)
        assert record.payload == (payload if record.kind == "response" else b"")
    first, again = answers[0].fields, answers[1].fields
    assert again["WARC-Profile"] == "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
    assert (again["WARC-Refers-To-Target-URI"], again["WARC-Refers-To-Date"]) == (site.url("/1"), first["WARC-Date"])
    assert done.body(site.url("/5")) == b"<p>zipped"


def test_the_target_uri_is_escaped_and_header_bytes_are_kept(tmp_path):
    """W04."""
    path = "/a%20b/%C3%A9.html"
    routes = {"/": '<meta charset=utf-8><a href="/a b/é.html#x">x</a>', path: HTML + b"X-Note: caf\xe9\r\n\r\nhi"}
    with Server(routes) as site:
        crawl(site.url(), tmp_path)
    answer, request = record_of(tmp_path, site.url(path)), record_of(tmp_path, site.url(path), "request")
    raw = zlib.decompress(answer.path.read_bytes()[answer.offset :][: answer.length], 31)
    assert f"\r\nWARC-Target-URI: {site.origin}{path}\r\n".encode() in raw
    assert b"\r\nX-Note: caf\xe9\r\n" in raw
    assert request.fields["WARC-Concurrent-To"] == answer.fields["WARC-Record-ID"]
    assert (request.fields["WARC-Date"], answer.fields["WARC-IP-Address"]) == (answer.fields["WARC-Date"], "127.0.0.1")


def test_cut_bodies_are_marked_and_the_warcinfo_names_each_spec(tmp_path):
    routes = {"/long": "x" * 5000, "/short": HTML + b"Content-Length: 99\r\n\r\nhalf", "/later": "later"}
    with Server(routes) as site:
        crawl([site.url("/long"), site.url("/short")], tmp_path, max_bytes=1000, retries=0)
        done = crawl(site.url("/later"), tmp_path)
    for path, reason, size in [("/long", "length", 1000), ("/short", "disconnect", 4)]:
        record = record_of(tmp_path, site.url(path))
        assert (record.fields["WARC-Truncated"], len(record.payload)) == (reason, size)
        assert record.http.get_header("Content-Length") == str(size)
    infos = [record.payload.decode() for record in records(tmp_path) if record.kind == "warcinfo"]
    assert [spec.id in info for spec, info in zip(done.specs, infos, strict=True)] == [True, True]
    assert done.verify().ok


def test_modules_are_followed_through_imports_and_import_maps(tmp_path):
    page = """<script type=importmap>{"imports": {"lit": "/vendor/lit.js", "kit/": "./vendor/kit/"},
        "scopes": {"/old/": {"lit": "/vendor/old.js"}}}</script><script type=module src=/js/main.js></script>
        <script type=module>import "/inline.js"; import {a} from 'kit/a.js'</script>"""
    scripts = {
        "/js/main.js": """import d, {\n  e as f,\n} from "./named.js"\nimport*as g from"../up.js";export*from'./all.js'
            // import "./comment.js"
            const text = 'say import "./string.js"', later = () => import("./later.js"), name = import(`./${x}.js`)
            new Worker(new URL("worker.js", import.meta.url)); import "lit"; import "unmapped";""",
        "/js/later.js": 'import "kit/deep/b.js"; import sheet from "./sheet.css" with {type: "css"}',
        "/js/worker.js": 'importScripts("helper.js")',
    }
    leaves = """/vendor/lit.js /vendor/old.js /inline.js /vendor/kit/a.js /vendor/kit/deep/b.js /js/named.js /up.js
        /js/all.js /js/helper.js /js/sheet.css"""
    scripts |= dict.fromkeys(leaves.split(), "")
    with Server({"/": page} | {path: typed("text/javascript", code) for path, code in scripts.items()}) as site:
        crawl(site.url(), tmp_path, assets=True, max_total_bytes=1)
        crawl(site.url(), tmp_path, max_total_bytes=None)  # the map outlasts its run
    assert sorted(site.targets) == sorted(["/robots.txt", "/", *scripts])


def test_lazy_loading_and_embedding_markup(tmp_path):
    page = """<meta property=og:image content=/card.png><link rel=manifest href=/app.webmanifest>
        <div data-bg=/bg data-background-image="url('/bg2.jpg')" data-bgset="/s.jpg 300w, /l.jpg [--big]"></div>
        <video data-poster=poster.jpg><source data-src=/film.webm></video><a data-zoom-image="/zoom.jpeg?w=2">a</a>
        <amp-img src=/amp.png></amp-img><noscript><img src=/plain.png></noscript><object data=/chart.svg></object>
        <object><param name=movie value=/old.swf><param name=quality value=high></object>
        <iframe srcdoc="<img src=/inline.png><p data-bg=/inline2.png>"></iframe>
        <img data-hi-res-src=/sharp><p data-image=/photo><link rel=stylesheet data-href=/later.css>
        <link rel=prefetch href=/chunk.js><link rel=prefetch href=/next-page><meta property=og:video content=/clip.mp4>
        <meta property=og:video content=/player><p hx-get=/part hx-trigger=revealed><p hx-get=/on-click>
        <template><img src=/cloned.png><img src="/{{name}}.png"></template>
        <p data-lazy=true data-bg=#fff data-url=/next data-src="{{image}}" data-name=logo.png data-original=1.5>"""
    files = """/card.png /bg /bg2.jpg /s.jpg /l.jpg /poster.jpg /film.webm /zoom.jpeg?w=2 /amp.png /plain.png /old.swf
        /inline.png /inline2.png /cloned.png /icon.png /in-svg.png /sent.css
        /sharp /photo /later.css /chunk.js /clip.mp4 /forwarded.png"""
    routes = {path: typed("image/png", path) for path in files.split()} | {
        "/": Response(200, {"Content-Type": "text/html", "Link": "</sent.css>; rel=preload; as=style"}, page),
        "/part": '<meta http-equiv=refresh content="0; url=/forwarded">',
        "/forwarded": "<img src=/forwarded.png>",
        "/app.webmanifest": typed("application/manifest+json", '{"icons": [{"src": "icon.png"}]}'),
        "/chart.svg": typed("image/svg+xml", '<?xml version="1.0"?><svg><image xlink:href="in-svg.png"/></svg>'),
    }
    with Server(routes) as site:
        crawl(site.url(), tmp_path, assets=True)
    assert sorted(site.targets) == sorted(["/robots.txt", *routes])


def test_frames_of_other_hosts_are_stored_with_their_files_but_lead_nowhere(tmp_path):
    def nested(request):
        level = int(request.target.strip("/"))
        return f'<img src="/{level}.png"><iframe src="/{level + 1}"></iframe><a href="/onward">x</a>'

    routes = {f"/{level}": nested for level in range(1, 9)} | {"/lazy": Response(302, {"Location": "/moved"})}
    with Server(routes | {"/moved": "<script src=/moved.js></script>"}) as other:
        page = f"<iframe src={other.url('/1')}></iframe><iframe data-src={other.url('/lazy')}></iframe>"
        with Server({"/": page}) as site:
            crawl(site.url(), tmp_path / "guarded", assets=True)
            assert not other.requests
            done = crawl(site.url(), tmp_path / "open", assets=True, allow_private=True)
    wanted = "/robots.txt /1 /1.png /2 /2.png /3 /lazy /moved /moved.js"
    assert sorted(other.targets) == sorted(wanted.split())
    assert [row["url"] for row in done.pages()] == [site.url()]
