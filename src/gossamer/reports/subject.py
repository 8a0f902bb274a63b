"""What a crawl is of, for a document's title."""

from gossamer.store.reader import CrawlReader
from gossamer.web.urls import host_of


def seed_hosts(crawl: CrawlReader) -> list[str]:
    return list(dict.fromkeys(map(host_of, crawl.folder.spec().get_seed_urls())))


def subject_of(crawl: CrawlReader) -> str:
    hosts = seed_hosts(crawl)
    subject = f"{hosts[0]} and {len(hosts) - 1:,} more" if len(hosts) > 2 else " and ".join(hosts)
    return subject or crawl.folder.path.name
