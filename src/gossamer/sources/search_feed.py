"""Any search that answers with RSS, Atom or JSON Feed, given as a URL template."""

import calendar
import html
import io
import re
from typing import Any
from urllib.parse import quote

import feedparser

from gossamer.sources.base import Batch, Cursor, Post, Reply, Source, SourceError
from gossamer.sources.fields import epoch_of, text_and_links, web_links
from gossamer.spec.types import SEARCH_TERMS
from gossamer.web.urls import origin_of


class SearchFeed(Source):
    """A search may rank by relevance, so every round follows the feed's `next` links from the start."""

    def begin(self, cursor: Cursor) -> Cursor:
        return {}

    def request(self, keyword: str, cursor: Cursor) -> str:
        # OpenSearch templates mark optional parameters with a question mark.
        template = re.sub(r"\{[\w:]+\?\}", "", self.url)
        return cursor.get("next") or re.sub(SEARCH_TERMS, quote(keyword, safe=""), template)

    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        reply.raise_for_status()
        is_json = reply.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        posts, following = _json_feed(reply) if is_json else _xml_feed(reply)
        pages = [url for url in web_links([following], reply.url) if origin_of(url) == origin_of(reply.url)]
        return Batch(posts, {"next": pages[0]}, more=True) if posts and pages else Batch(posts, {})


def _xml_feed(reply: Reply) -> tuple[list[Post], str | None]:
    # As a stream, since feedparser takes bytes for a file name if it can.
    headers = {"content-type": reply.headers.get("content-type", "application/xml"), "content-location": reply.url}
    feed = feedparser.parse(io.BytesIO(reply.body), response_headers=headers, sanitize_html=False)
    if not feed.get("version"):
        raise SourceError("the reply is not a feed. Check the source's url")
    posts = []
    for entry in feed.entries:
        moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        parts = (entry.get("title_detail"), next(iter(entry.get("content", ())), entry.get("summary_detail")))
        markup = " ".join(part.value if "html" in part.type else html.escape(part.value) for part in parts if part)
        link = next((link.get("href") for link in entry.get("links", ()) if link.get("rel") == "alternate"), None)
        permalink = entry.get("link") if entry.get("guidislink") else None
        created_at = calendar.timegm(moment) if moment else None
        posts.append(_post(reply, entry.get("id"), link or permalink, markup, created_at, entry.get("author")))
    return posts, next((link.get("href") for link in feed.feed.get("links", ()) if link.get("rel") == "next"), None)


def _json_feed(reply: Reply) -> tuple[list[Post], str | None]:
    feed = reply.json()
    posts = []
    for item in feed["items"]:
        content = item.get("content_html") or html.escape(item.get("content_text") or item.get("summary") or "")
        markup = f"{html.escape(item.get('title') or '')} {content}"
        author = next(iter(item.get("authors") or ()), item.get("author") or {}).get("name")
        link, created_at = item.get("url") or item.get("external_url"), epoch_of(item.get("date_published"))
        posts.append(_post(reply, item.get("id"), link, markup, created_at, author))
    return posts, feed.get("next_url")


def _post(reply: Reply, id: Any, link: str | None, markup: str, created_at: float | None, author: str | None) -> Post:
    text, links = text_and_links(markup)
    url = next(iter(web_links([link], reply.url)), None)
    key = f"{origin_of(reply.url)} {id or url or text}"
    return Post(key, url, text, web_links([url, *links], url or reply.url), created_at, author)
