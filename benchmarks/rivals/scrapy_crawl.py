"""Usage: scrapy_crawl.py SEEDS_FILE PAGES_FILE CONCURRENCY"""

import sys

import scrapy
from frontier import Frontier
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

seeds_file, pages_file, concurrency = sys.argv[1:]
frontier = Frontier(seeds_file)


class Spider(scrapy.Spider):
    name = "benchmark"
    start_urls = frontier.seeds

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            for link in frontier.visit(response.url, response.selector):
                yield scrapy.Request(link, dont_filter=True)


process = CrawlerProcess(
    {
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "CONCURRENT_REQUESTS": int(concurrency),
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "COOKIES_ENABLED": False,
        "REFERER_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        # The default queue looks at every host for each request, which is slow with a thousand of them.
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    }
)
process.crawl(Spider)
process.start()
frontier.save(pages_file)
