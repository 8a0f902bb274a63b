"""Sites that answer conditional requests, and independent readings of what a crawl stored."""

import gzip
import re
import zlib
from base64 import b64decode
from hashlib import sha1
from types import SimpleNamespace

from warcio import ArchiveIterator

import gossamer
from gossamer.testing import Response

PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def crawl(seeds, folder, **options):
    return gossamer.crawl(seeds, folder, **{"delay": 0, "workers": 1} | options)


def article(subject, *hrefs, footer=""):
    prose = f"<p>This page is about {subject}, and it goes on about {subject} for long enough to be an article.</p>" * 4
    links = "".join(f'<a href="{href}">more</a> ' for href in hrefs)
    return f"<!doctype html><title>Notes</title><nav>{links}</nav><main>{prose}</main><footer>{footer}</footer>"


def typed(content_type, body):
    return Response(200, {"Content-Type": content_type}, body)


def tagged(body, content_type="text/html"):
    """A route with an ETag."""
    etag = f'"{sha1(body.encode() if isinstance(body, str) else body).hexdigest()}"'

    def answer(request):
        if request.headers.get("if-none-match") == etag:
            return Response(304, {"ETag": etag, "Content-Length": None})
        return Response(200, {"ETag": etag, "Content-Type": content_type}, body)

    return answer


ROUTED_APP = """<main id=app></main><script>
const post = (body, headers) => fetch("/api", { method: "POST", body, headers }).then((answer) => answer.text());
(onhashchange = async () => {
  const name = location.hash.slice(2) || "home", form = new FormData();
  form.append("form", name);
  const answers = await Promise.all([
    post(JSON.stringify({ query: { json: [`${name} é`, 1] } }), { "content-type": "application/json" }),
    post(new URLSearchParams({ search: `${name} &` })),
    post(form),
  ]);
  app.innerHTML = `<h1 id=top>${answers.join(" ")}</h1><a href="#/two">on</a> <a href="#/">back</a>
    <a href="#/${location.hash.slice(2)}?id=top"></a>`;
})();
</script>"""


def routed_app():
    """Its two routes show what three kinds of POST to one URL gave them."""

    def api(request):
        return typed("text/plain", b"-".join(re.findall(rb"json|search|(?<=\")form|home|two", request.body)))

    return {"/": ROUTED_APP, "/api": api}


def shown_by_route(name):
    return f"json-{name} search-{name} form-{name}\non back"


def warcs(folder):
    return sorted(folder.glob("shards/*/*.warc.gz"))


def records(folder):
    """Every record, after gzip and warcio have checked it."""
    found = []
    for path in warcs(folder):
        assert gzip.decompress(path.read_bytes()).startswith(b"WARC/1.1\r\nWARC-Type: warcinfo")
        with path.open("rb") as file:
            reader = ArchiveIterator(file, check_digests="raise")
            for record in reader:
                payload, fields = record.raw_stream.read(), record.rec_headers
                place = {"path": path, "offset": reader.get_record_offset(), "length": reader.get_record_length()}
                about = {"kind": record.rec_type, "url": fields.get_header("WARC-Target-URI"), "fields": fields}
                found.append(SimpleNamespace(**about, **place, http=record.http_headers, payload=payload))
    return found


def record_of(folder, url, kind="response"):
    return next(record for record in records(folder) if (record.url, record.kind) == (url, kind))


def splice(record, change):
    """Replace a record's gzip member by `change(member)`."""
    data, end = record.path.read_bytes(), record.offset + record.length
    record.path.write_bytes(data[: record.offset] + change(data[record.offset : end]) + data[end:])


def flip(member):
    middle = len(member) // 2
    return member[:middle] + bytes([member[middle] ^ 0xFF]) + member[middle + 1 :]


def reworded(member):
    """A sound gzip member with other words in it."""
    return gzip.compress(zlib.decompress(member, 31).replace(b"page is about", b"page is ABOUT"))


def state(done):
    """What two crawls of one site must agree on."""
    facts = ("outcome", "status", "depth", "title")
    return {row["url"]: [row[name] for name in facts] for row in done.pages(all=True)}, sorted(done.graph())


def files_of(folder):
    """Without SQLite's side files, which come and go with any reader."""
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.name.endswith(("-wal", "-shm"))]
    return {path.relative_to(folder): path.read_bytes() for path in paths}
