"""How many results each version of the spec produced."""

from collections import Counter

from gossamer.store.reader import CrawlReader


def pages_by_spec(reader: CrawlReader) -> Counter[int]:
    return _counts(reader, "SELECT spec, count(*) FROM captures WHERE page GROUP BY spec")


def posts_by_spec(reader: CrawlReader) -> Counter[int]:
    return _counts(reader, "SELECT spec, count(*) FROM posts GROUP BY spec")


def _counts(reader: CrawlReader, query: str) -> Counter[int]:
    return sum((Counter(dict(shard.db.execute(query).fetchall())) for shard in reader.shards), Counter())
