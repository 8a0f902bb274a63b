"""A crawl in the browser."""

from gossamer.archive.replay.own_pages import asset_notes
from gossamer.archive.replay.server import Replay
from gossamer.errors import GossamerError
from gossamer.reports.base import crawl_gaps
from gossamer.store.reader import CrawlReader


def start_replay(reader: CrawlReader, port: int, *, is_live: bool) -> Replay:
    """The server takes the reader over."""
    if not any(size for shard in reader.shards for size in shard.warc_sizes().values()):
        reader.close()
        raise GossamerError(f"{reader.folder.path} has archived nothing yet. `gossamer status` says why.")
    notes = [*crawl_gaps(reader, "archive"), *asset_notes(reader)]
    for shard in reader.shards if is_live else ():
        shard.detach()
    return Replay(reader, port, notes)
