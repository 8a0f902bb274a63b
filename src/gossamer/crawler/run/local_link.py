"""Links for shards that share one machine, and so can read each other's committed mail from the folder."""

from collections.abc import Awaitable, Callable

from gossamer.crawler.protocol import Orders, Report
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Message


class LocalLink:
    def __init__(self, folder: CrawlFolder, exchange: Callable[[Report], Awaitable[Orders]]) -> None:
        self._folder, self._exchange = folder, exchange

    async def exchange(self, report: Report) -> Orders:
        return await self._exchange(report)

    async def mail(self, source: int, target: int, sequence: int) -> list[Message]:
        with ShardReader(self._folder, source) as sender:
            return sender.mail(target, sequence)
