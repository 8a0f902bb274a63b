"""The scraper that `rival` and `kills` run. rivals/scrapy_scrape.py is the same for Scrapy."""

import os

LISTED, ONWARD, FIELDS = os.environ["SELECTORS"].split("|")


def listing(page):
    for link in page.document.select(LISTED):
        yield page.follow(link.attr("href"), detail, listed=link.text)
    for url in page.links_in(ONWARD):
        yield page.follow(url, listing)


def detail(page):
    yield {
        "url": page.url,
        "listed": page.data["listed"],
        "heading": page.document.select_one("h1, h2").text,
        "fields": [each.text for each in page.document.select(FIELDS)],
    }
