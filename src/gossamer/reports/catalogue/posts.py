"""What the API crawler found."""

from collections.abc import Iterator

from gossamer.reports.base import Report, Row, Section, Window, as_rows, option
from gossamer.reports.catalogue.pages import timestamp
from gossamer.sources.search import progress_of_searches
from gossamer.store.browsing import count_posts
from gossamer.store.posts import stored_posts


class Posts(Report):
    """List what the API crawler found, in the order it was found."""

    source: str | None = option(None, "Only this source's posts.", "NAME", served=False)
    keyword: str | None = option(None, "Only the posts that this keyword found first.", "TEXT", served=False)

    columns = ("source", "keyword", "url", "text", "links", "created_at", "author", "language", "found_at", "spec")
    table = ("source", "keyword", "created_at", "url", "text")
    partial_as = None  # no gap of the crawl hides a post
    downloads = (Section("Posts", "What the keyword searches found.", as_rows("posts")),)

    def rows(self) -> Iterator[Row]:
        for post in (post for shard in self.reader.shards for post in stored_posts(shard)):
            if self.source in (None, post.source) and self.keyword in (None, post.keyword):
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
                    "spec": self.reader.folder.spec(post.spec).id,
                }

    def window(self, offset: int, limit: int) -> Window:
        return Window.of(self, offset, limit, count_posts(self.reader))

    def notes(self) -> list[str]:
        spec = self.reader.folder.spec()
        if not (spec.api_crawl_spec.keywords and spec.crawl_settings.api_sources):
            return ["This crawl searches nothing: for that its spec needs a --keyword and a --source."]
        return [
            f"In its latest round {progress.name}, searching for {keyword!r}: {problem}."
            for progress in progress_of_searches(self.reader)
            for keyword, problem in progress.problems.items()
        ]
