"""Any MediaWiki's article search, through its action API."""

from typing import Any
from urllib.parse import urlencode, urlsplit

from gossamer.sources.base import Batch, Cursor, Post, Reply, Source, SourceError, TryLater
from gossamer.sources.fields import epoch_of, text_and_links, web_links

_PAGE = 50
_INDEX_LAG = 3600  # an edit can be indexed after a later one, so each round looks back this far
_PASSING = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "generator": "search",
    "gsrwhat": "text",  # the built-in engine would search titles only
    "gsrprop": "snippet",
    "prop": "info|revisions",
    "inprop": "url",
    "rvprop": "timestamp",
}


class MediaWiki(Source):
    """Reads the latest edits first, back to the last round. A wiki that cannot sort so is read through each time."""

    def begin(self, cursor: Cursor) -> Cursor:
        return {"unsorted": cursor.get("unsorted"), "floor": cursor.get("floor") or cursor.get("top")}

    def request(self, keyword: str, cursor: Cursor) -> str:
        query = _QUERY | {"gsrsearch": keyword, "gsrlimit": min(_PAGE, self.settings.max_posts)}
        query |= ({} if cursor.get("unsorted") else {"gsrsort": "last_edit_desc"}) | cursor.get("continue", {})
        parts = urlsplit(self.url)
        path = parts.path if parts.path.endswith(".php") else parts.path.rstrip("/") + "/api.php"
        return parts._replace(path=path, query=urlencode(query), fragment="").geturl()

    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        document = reply.json()
        if error := document.get("error"):
            code, info = error.get("code"), str(error.get("info"))
            if code == "badvalue" and "gsrsort" in info and not cursor.get("unsorted"):
                return Batch([], {"unsorted": True}, more=True)
            raise (TryLater if code in _PASSING else SourceError)(f"the wiki says {code}: {info}")
        # Old versions ignore a parameter that they do not know, with a warning.
        unsorted = cursor.get("unsorted") or "gsrsort" in str(document.get("warnings", ""))
        pages = sorted(document.get("query", {}).get("pages", []), key=lambda page: page.get("index", 0))
        posts = [self._post(page, reply.url) for page in pages if page.get("fullurl") and "pageid" in page]
        times = [post.created_at for post in posts if post.created_at]
        floor = cursor.get("floor") or 0
        top = max([*times, cursor.get("top") or 0, floor])
        caught_up = not unsorted and times and min(times) < floor - _INDEX_LAG
        if caught_up or "continue" not in document:
            return Batch(posts, {"unsorted": unsorted, "floor": top})
        return Batch(posts, cursor | {"unsorted": unsorted, "top": top, "continue": document["continue"]}, more=True)

    def _post(self, page: dict[str, Any], base: str) -> Post:
        links = web_links([page["fullurl"]], base)
        snippet = text_and_links(page.get("snippet"))[0]
        return Post(
            id=f"{self.url} {page['pageid']}",
            url=next(iter(links), None),
            text=f"{page['title']}: {snippet}" if snippet else page["title"],
            links=links,
            created_at=epoch_of((page.get("revisions") or [{}])[0].get("timestamp")),
            language=page.get("pagelanguagehtmlcode"),
        )
