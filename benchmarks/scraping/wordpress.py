"""Scrapes a real WordPress behind its login, by its pages and by its REST API, and looks for secrets in the folder."""

import gzip
import re

from crawls import options, real_apps, scratch_crawl
from measure import check, table

import gossamer

PASSWORD = "labpass"


def listing(page):
    yield from (page.follow(link, post) for link in page.document.select(".entry-title a"))
    yield from map(page.follow, page.links_in("a.next"))


def post(page):
    yield {"url": page.url, "title": page.document.select_one("h1.entry-title").text}


def api(page):
    yield from ({"url": each["link"]} for each in page.json)
    if page.next_url:
        yield page.follow(page.next_url)


def secrets_in(folder):
    """A session's cookie is the user's name, a time and two long keys."""
    secret = re.compile(PASSWORD.encode() + rb"|admin(?:%7C|\|)\d{10}")
    files = (path for path in folder.rglob("*") if path.is_file())
    return sum(
        len(secret.findall((gzip.decompress if each.suffix == ".gz" else bytes)(each.read_bytes()))) for each in files
    )


options(__doc__)
seed = real_apps()["wordpress"]
login = {"url": f"{seed}wp-login.php", "log": "admin", "pwd": PASSWORD}
with scratch_crawl([seed]) as crawl:
    pages = list(gossamer.scrape(seed, listing, crawl.folder, login=login, delay=0, per_host=2))
    again = list(gossamer.scrape(seed, listing, crawl.folder, offline=True))
    rest = list(gossamer.scrape(f"{seed}wp-json/wp/v2/posts?per_page=20", api, crawl.scratch / "rest", delay=0))
    secrets = secrets_in(crawl.folder)
private = {item["url"] for item in pages if item["title"].startswith("Private:")}
notes = [item for item in pages if "/note-" in item["url"]]
table(
    [
        {
            "by pages": len(pages),
            "notes": len(notes),
            "private": len(private),
            "by the API": len(rest),
            "secrets": secrets,
        }
    ]
)
check(
    {
        "all 200 notes, and the private post": len(notes) == 200 and len(private) == 1,
        "the API gives the same public posts": sorted(each["url"] for each in rest)
        == sorted({each["url"] for each in pages} - private),
        "offline gives the same items": again == pages,
        "neither the password nor the session's cookie is in the folder": not secrets,
    }
)
