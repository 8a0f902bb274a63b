"""Which responses are read as documents, and their conversion beside the event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from gossamer.fetch.results import Response
from gossamer.page.documents.converter import Converter
from gossamer.page.documents.kinds import Source, source_in
from gossamer.page.documents.markup import Converted
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Purpose


def document_in(response: Response, purpose: int, settings: CrawlSettings) -> Source | None:
    """One that was cut short is not read: its reason is the cut."""
    if not (settings.documents and purpose & Purpose.PAGE and 200 <= response.status < 300):
        return None
    if response.body_skipped or response.truncated or response.undecodable:
        return None
    return source_in(response.url, response.headers.get("content-type", ""), response.body)


class DocumentQueue:
    """A shard's documents take turns at one converter, while its other hosts are crawled."""

    def __init__(self) -> None:
        self._converter, self._thread = Converter(), ThreadPoolExecutor(1, "documents")
        self.waiting_bytes = 0

    async def convert(self, source: Source) -> Converted:
        self.waiting_bytes += len(source.data)
        try:
            return await asyncio.wrap_future(self._thread.submit(self._converter.convert, source))
        finally:
            self.waiting_bytes -= len(source.data)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._converter.close()
