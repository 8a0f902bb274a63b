"""Any search that answers with RSS, Atom or JSON Feed, given as a URL template."""

import base64
import html
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urljoin

from gossamer.sources.base import Batch, Cursor, Post, Reply, Source, SourceError
from gossamer.sources.fields import epoch_of, text_and_links, web_links
from gossamer.spec.types import SEARCH_TERMS
from gossamer.web.feeds import FEED_KINDS, first_text, page_of, relation
from gossamer.web.loose_xml import LooseXml, Node, ascii_based
from gossamer.web.url_listing import iso_time
from gossamer.web.urls import origin_of

_BODIES = ("encoded", "content", "body", "fullitem", "description", "summary", "group")  # the fullest first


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
    xml = LooseXml(*ascii_based(reply.body, reply.headers.get("content-type", "")))
    if not xml.root or xml.root.name not in FEED_KINDS:
        raise SourceError("the reply is not a feed. Check the source's url")
    posts, following = [], []
    for node in xml.records("item", "entry", "link"):
        if node.name != "link":
            posts.append(_xml_post(reply, node))
        elif relation(node) == "next":
            following += web_links([node.attribute("href")], node.base(reply.url))
    return posts, next(iter(following), None)


def _xml_post(reply: Reply, item: Node) -> Post:
    # An extension's element counts only where the feed has none of that name.
    filled = [field for field in item.fields if field.html and (field.prefix, field.name) != ("media", "content")]
    fields = {field.name: field for field in sorted(filled, key=lambda field: not field.prefix)}
    target, holder = page_of(item)
    id, author = item.attribute("rdf:about"), None
    if named := fields.get("id") or fields.get("guid"):
        id = named.text
        if (named.attribute("ispermalink") or "true") == "true":
            with suppress(ValueError):
                id = urljoin(named.base(reply.url), id)
            target = target or id
    if by := fields.get("author") or fields.get("creator"):
        name, email = by.text_of("name"), by.text_of("email")
        author = f"{name} ({email})" if name and email else name or email or (by.text if by.text == by.html else None)
    body = next(filter(None, map(fields.get, _BODIES)), None)
    markup = " ".join(_markup(part, item) for part in (fields.get("title"), body) if part)
    moment = iso_time(first_text(item, "published", "pubdate", "issued", "updated", "modified", "date"))
    link = next(iter(web_links([target], holder.base(reply.url))), None)
    return _post(reply, id, link, markup, epoch_of(moment), author, (body or item).base(reply.url))


def _markup(part: Node, item: Node) -> str:
    if part.name == "group":  # of Media RSS, as video sites use it
        return html.escape(part.text_of("description"))
    kind = part.attribute("type") or ("text" if item.name == "entry" else "html")
    text = part.html
    if part.attribute("mode") == "base64" or ("/" in kind and not re.search("^text/|xml$", kind)):
        with suppress(ValueError):
            text = base64.b64decode(text).decode()
    return text if "html" in kind else html.escape(text)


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


def _post(
    reply: Reply, id: Any, link: str | None, markup: str, created_at: float | None, author: str | None, base: str = ""
) -> Post:
    text, links = text_and_links(markup)
    url = next(iter(web_links([link], reply.url)), None)
    key = f"{origin_of(reply.url)} {id or url or text}"
    return Post(key, url, text, web_links([url, *links], base or url or reply.url), created_at, author)
