"""Usage: SELECTORS='LISTED|ONWARD|FIELDS' scrapy_scrape.py SEED ITEMS_FILE usual|tuned"""

import os
import sys

import scrapy
from scrapy.crawler import CrawlerProcess

LISTED, ONWARD, FIELDS = os.environ["SELECTORS"].split("|")
seed, items_file, style = sys.argv[1:]
is_tuned = style == "tuned"


def text(selector):
    """Straight from lxml is several times quicker than the XPath of Scrapy's manual."""
    return "".join(selector.root.itertext()) if is_tuned else selector.xpath("string()").get()


class Spider(scrapy.Spider):
    name = "benchmark"
    start_urls = (seed,)

    def parse(self, response):
        for link in response.css(LISTED):
            yield response.follow(link.attrib["href"], self.detail, cb_kwargs={"listed": text(link)})
        yield from response.follow_all(css=ONWARD)

    def detail(self, response, listed):
        yield {
            "url": response.url,
            "listed": listed,
            "heading": text(response.css("h1, h2")[0]),
            "fields": [text(each) for each in response.css(FIELDS)],
        }


process = CrawlerProcess(
    {
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop" if is_tuned else None,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "FEEDS": {items_file: {"format": "jsonlines"}},
    }
)
process.crawl(Spider)
process.start()
