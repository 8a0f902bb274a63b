"""Small scripted sites, and what a crawl made of them."""

import gzip
from types import SimpleNamespace

import gossamer
from gossamer.testing import Response

PAGE = '<!doctype html><title>t</title><p>marker <a href="/next">n</a>'


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a> ' for href in hrefs)


def moved(location, status=302):
    return Response(status, {"Location": location})


def robots(*lines):
    return Response(200, {"Content-Type": "text/plain"}, "\n".join(["User-agent: *", *lines, ""]))


def paths(site):
    """What a server was asked for, apart from robots.txt."""
    return [target for target in site.targets if target != "/robots.txt"]


def everything_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return b"".join(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files)


class Visited:
    """Crawls in this process with no delay. Index it by URL for that URL's row."""

    def __init__(self, folder, seeds, options):
        self.crawl = gossamer.crawl(seeds, folder, **{"delay": 0, "workers": 1} | options)
        self.pages = [row["url"] for row in self.crawl.pages()]
        self._rows = {row["url"]: SimpleNamespace(**row) for row in self.crawl.pages(all=True)}
        critical = folder / "critical.log"
        assert not critical.exists() or not critical.read_text()

    def __getitem__(self, url):
        return self._rows[url]

    def having(self, outcome):
        return {url for url, row in self._rows.items() if row.outcome == outcome}

    def findings(self, kind):
        return {(row["url"], row["page"]) for row in self.crawl.audit(kind, workers=1)}

    def details(self):
        return "\n".join(row["detail"] for row in self.crawl.audit("invalid_html", workers=1))

    def text(self, url):
        return "".join(row["text"] for row in self.crawl.corpus(workers=1) if row["url"] == url)

    def archive(self):
        return b"".join(gzip.decompress(path.read_bytes()) for path in self.crawl.path.rglob("*.warc.gz"))
