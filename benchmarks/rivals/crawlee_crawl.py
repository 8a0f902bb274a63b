"""Usage: crawlee_crawl.py SEEDS_FILE PAGES_FILE CONCURRENCY"""

import sys

import uvloop
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient
from frontier import Frontier


async def main(seeds_file, pages_file, concurrency):
    frontier, tasks = Frontier(seeds_file), int(concurrency)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        http_client=ImpitHttpClient(verify=False, browser=None),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=tasks, desired_concurrency=tasks, max_concurrency=tasks
        ),
        respect_robots_txt_file=True,
        use_session_pool=False,
        retry_on_blocked=False,
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def handle(context):
        if "html" in context.http_response.headers.get("content-type", ""):
            links = list(frontier.visit(context.request.loaded_url, context.selector))
            await context.add_requests(links)

    await crawler.run(frontier.seeds)
    frontier.save(pages_file)


uvloop.run(main(*sys.argv[1:]))
