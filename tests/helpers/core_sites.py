"""Small sites, and what a crawl of one came to."""

import gzip

from gossamer.testing import Response


def page(*hrefs, text=""):
    return f"<!doctype html><title>t</title><p>{text or hrefs}" + "".join(f'<a href="{href}">x</a>' for href in hrefs)


def redirect(location, status=301):
    return Response(status, {"Location": location})


def paths(crawl, site):
    return [row["url"].removeprefix(site.origin) for row in crawl.pages()]


def outcomes(crawl, site):
    return {row["url"].removeprefix(site.origin): row["outcome"] for row in crawl.pages(all=True)}


def archived_pages(folder):
    """The target of every 200 response or revisit record, by an independent reader."""
    from warcio import ArchiveIterator

    targets = []
    for path in sorted(folder.glob("shards/*/*.warc.gz")):
        gzip.decompress(path.read_bytes())
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                if record.rec_type in ("response", "revisit") and record.http_headers.get_statuscode() == "200":
                    targets.append(record.rec_headers["WARC-Target-URI"])
    return [url for url in targets if not url.endswith(("/robots.txt", "/sitemap.xml"))]
