"""Hacker News stories and comments, through Algolia's search."""

from typing import Any
from urllib.parse import unquote, urlencode

from gossamer.sources.base import Batch, Cursor, Post, Reply, Source
from gossamer.sources.fields import text_and_links, web_links
from gossamer.sources.keywords import holds_keyword
from gossamer.sources.walking import after_silence, next_walk

_PAGE = 100
_REACH = 1000  # a query gives no more hits than this, however it is paged
_INDEX_LAG = 3600  # an item can be indexed after a younger one, so each round looks back this far


class HackerNews(Source):
    """Each round walks back in time, from now to where the last one began."""

    default_url = "https://hn.algolia.com"
    least_delay = 0.4  # 10,000 requests an hour

    @property
    def _page_size(self) -> int:
        return min(_PAGE, self.settings.max_posts)

    def begin(self, cursor: Cursor) -> Cursor:
        return next_walk(cursor)

    def request(self, keyword: str, cursor: Cursor) -> str:
        bounds = [f"created_at_i>={cursor['floor'] - _INDEX_LAG}"] if cursor.get("floor") else []
        bounds += [f"created_at_i<={cursor['until']}"] if cursor.get("until") else []
        query = {"query": keyword, "typoTolerance": "false", "tags": "(story,comment)", "hitsPerPage": self._page_size}
        query |= {"page": cursor.get("page", 0)} | ({"numericFilters": ",".join(bounds)} if bounds else {})
        return f"{self.url.rstrip('/').removesuffix('/api/v1')}/api/v1/search_by_date?{urlencode(query)}"

    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        hits = reply.json()["hits"]
        if not hits and (cursor.get("restarted") or (cursor.get("until") and not cursor.get("page"))):
            return after_silence(cursor)
        posts = [_post(hit) for hit in hits]
        times = [int(hit["created_at_i"]) for hit in hits]
        top = max([*times, cursor.get("top") or 0, cursor.get("floor") or 0])
        if len(hits) < self._page_size:
            return Batch(posts, {"floor": top})
        # Pages are needed only while a whole page of hits shares one second.
        until = min(times)
        page = cursor.get("page", 0) + 1 if until == cursor.get("until") else 0
        if page * self._page_size >= _REACH:
            until, page = until - 1, 0
        return Batch(posts, {"floor": cursor.get("floor"), "top": top, "until": until, "page": page}, more=True)

    def matches(self, keyword: str, post: Post) -> bool:
        """Even without typos, Algolia matches the start of a longer word, and an author's name."""
        return holds_keyword(" ".join([post.text, *(unquote(url.partition("://")[2]) for url in post.links)]), keyword)


def _post(hit: dict[str, Any]) -> Post:
    text, links = text_and_links(hit.get("story_text") or hit.get("comment_text"))
    return Post(
        id=str(hit["objectID"]),
        url=f"https://news.ycombinator.com/item?{urlencode({'id': hit['objectID']})}",
        text=f"{hit.get('title') or ''} {text}".strip(),
        links=web_links([hit.get("url"), *links]),
        created_at=float(hit["created_at_i"]),
        author=hit.get("author"),
    )
