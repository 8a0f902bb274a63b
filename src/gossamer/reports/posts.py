"""What the API crawler found, and what it could not."""

from collections.abc import Iterator
from typing import Any

from gossamer.reports.pages import timestamp
from gossamer.sources.search import progress_of_searches
from gossamer.store.posts import stored_posts
from gossamer.store.reader import CrawlReader

POST_FIELDS = ("source", "keyword", "url", "text", "links", "created_at", "author", "language", "found_at", "spec")


def posts(reader: CrawlReader) -> Iterator[dict[str, Any]]:
    """Posts in the order they were found. A post that matches several keywords has the first that found it."""
    for shard in reader.shards:
        for post in stored_posts(shard):
            yield {
                "source": post.source,
                "keyword": post.keyword,
                "url": post.url,
                "text": post.text,
                "links": post.link_list,
                "created_at": post.created_at and timestamp(post.created_at),
                "author": post.author,
                "language": post.language,
                "found_at": timestamp(post.found_at),
                "spec": reader.folder.spec(post.spec).id,
            }


def posts_left_out(reader: CrawlReader) -> list[str]:
    """Why the posts may be incomplete."""
    spec = reader.folder.spec()
    if not (spec.api_crawl_spec.keywords and spec.crawl_settings.api_sources):
        return ["This crawl searches nothing: for that its spec needs a --keyword and a --source."]
    return [
        f"In its latest round {progress.name}, searching for {keyword!r}: {problem}."
        for progress in progress_of_searches(reader)
        for keyword, problem in progress.problems.items()
    ]
