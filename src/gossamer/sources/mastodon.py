"""Mastodon: a hashtag's public timeline, and full-text search for those with a token."""

import re
from typing import Any
from urllib.parse import quote, urlencode

from gossamer.sources.base import Batch, Cursor, Post, Reply, Source, SourceError
from gossamer.sources.fields import epoch_of, text_and_links, web_links
from gossamer.web.messages import parse_date

_PAGE = 40


class _Server(Source):
    def _endpoint(self, path: str, **query: Any) -> str:
        given = {name: value for name, value in query.items() if value is not None}
        return f"{self.url.rstrip('/')}{path}?{urlencode({'limit': min(_PAGE, self.settings.max_posts), **given})}"

    def pause_after(self, reply: Reply) -> float:
        reset = epoch_of(reply.headers.get("x-ratelimit-reset"))
        if reset is None or (reply.status != 429 and reply.headers.get("x-ratelimit-remaining") != "0"):
            return 0.0
        return reset - (parse_date(reply.headers.get("date", "")) or reply.received_at)  # by the server's clock


class MastodonTags(_Server):
    """The first round walks back from the newest status. Later ones walk forward with `min_id`, which leaves no gap."""

    def begin(self, cursor: Cursor) -> Cursor:
        return {"newest": cursor.get("newest")}

    def request(self, keyword: str, cursor: Cursor) -> str:
        tag = quote(re.sub(r"[\s!-/:-@\[-^`{-~]", "", keyword), safe="")
        if not tag:
            raise SourceError("the keyword has no letters to make a hashtag of")
        place = {"max_id": cursor["before"]} if cursor.get("before") else {"min_id": cursor.get("newest")}
        return self._endpoint(f"/api/v1/timelines/tag/{tag}", **place)

    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        unknown_tag = reply.status == 404 and "json" in reply.headers.get("content-type", "")
        statuses = [] if unknown_tag else reply.json()
        if not statuses:
            return Batch([], {"newest": cursor.get("newest")})
        ids = sorted((str(status["id"]) for status in statuses), key=_age)
        if cursor.get("before") or not cursor.get("newest"):
            place = {"newest": cursor.get("newest") or ids[-1], "before": ids[0]}
        else:
            place = {"newest": ids[-1]}
        return Batch([_post(status) for status in statuses], place, more=True)


class MastodonSearch(_Server):
    """Search gives the newest matches first, so each round walks back to where the last one began."""

    def begin(self, cursor: Cursor) -> Cursor:
        return cursor if cursor.get("floor") else {"floor": cursor.get("top")}

    def request(self, keyword: str, cursor: Cursor) -> str:
        bounds = {"min_id": cursor.get("floor"), "max_id": cursor.get("before")}
        return self._endpoint("/api/v2/search", q=keyword, type="statuses", **bounds)

    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        statuses = reply.json()["statuses"]
        if not statuses:
            return Batch([], {"floor": cursor.get("top") or cursor.get("floor")})
        ids = sorted((str(status["id"]) for status in statuses), key=_age)
        place = cursor | {"top": cursor.get("top") or ids[-1], "before": ids[0]}
        return Batch([_post(status) for status in statuses], place, more=True)


def _age(id: str) -> tuple[int, str]:
    """Ids are strings that grow with time, in length first."""
    return len(id), id


def _post(status: dict[str, Any]) -> Post:
    status = status.get("reblog") or status
    text, links = text_and_links(status.get("content"))
    return Post(
        id=status["uri"],  # the same on every server that has a copy
        url=next(iter(web_links([status.get("url"), status["uri"]])), None),
        text=f"{status.get('spoiler_text') or ''} {text}".strip(),
        links=web_links([*links, (status.get("card") or {}).get("url")]),
        created_at=epoch_of(status.get("created_at")),
        author=(status.get("account") or {}).get("acct"),
        language=status.get("language"),
    )
