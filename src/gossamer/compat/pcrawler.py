"""PCrawler's `modular_crawler` and `thread_pool`."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar

from gossamer import Page
from gossamer.api.backlog import crawl_domain
from gossamer.api.places import temporary_folder
from gossamer.compat.pcrawler_files import where_it_stopped
from gossamer.errors import UsageError

Result = TypeVar("Result")


def modular_crawler(
    process_webpage: Callable[[str, str, str], Iterable[str] | None],
    seed_urls: str | Iterable[str],
    domain: str | None = None,
    max_pages: int | None = None,
    delay: float | None = None,
    previous: str | os.PathLike[str] | None = None,
    *,
    folder: str | os.PathLike[str] | None = None,
    **options: Any,
) -> None:
    """Call `process_webpage(url, canonical_url, page_contents)` for each page, and follow only the links it returns.

    `previous` is a crawl to continue: a file of PCrawler output, or the `folder` that an earlier call kept.
    `max_pages` counts this call's pages. Further `options` are those of `gossamer.crawl`.
    """

    def on_page(page: Page) -> Iterable[str]:
        links = process_webpage(page.requested_url, page.url, page.html) or ()
        return [links] if isinstance(links, str) else links

    if previous is not None and os.path.isdir(previous):
        previous, folder = None, previous
    if delay is not None:
        options["delay"] = delay
    seeds = [seed_urls] if isinstance(seed_urls, str) else list(seed_urls)
    earlier = where_it_stopped(previous)
    with temporary_folder() if folder is None else nullcontext(folder) as place:
        crawl_domain(seeds, domain, on_page, earlier.visited, earlier.linked, place, max_pages, **options)


class thread_pool(Generic[Result]):
    """Runs `f` in up to `num_threads` threads."""

    def __init__(self, num_threads: int, f: Callable[..., Result]) -> None:
        if num_threads < 1:
            raise UsageError(f"A pool needs at least one thread, not {num_threads}.")
        self._threads, self._function = ThreadPoolExecutor(num_threads), f
        self._finished: SimpleQueue[Future[Result]] = SimpleQueue()

    def eval(self, *arguments: Any, **keywords: Any) -> None:
        """Queue a call and return at once."""
        self._threads.submit(self._function, *arguments, **keywords).add_done_callback(self._finished.put)

    def result(self) -> Result:
        """Wait for the next call to finish. Return its value, or raise its exception."""
        return self._finished.get().result()

    def close(self) -> None:
        """Drop the calls that have not begun, and wait for the others."""
        self._threads.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
