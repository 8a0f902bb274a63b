"""Mastodon: a hashtag's public timeline, and full-text search for those with a token."""

import re
from typing import Any
from urllib.parse import quote, urlencode

from gossamer.sources.base import Batch, Cursor, Post, Reply, Source, SourceError
from gossamer.sources.fields import epoch_of, text_and_links, web_links
from gossamer.sources.walking import after_silence, next_walk
from gossamer.web.messages import parse_date

_PAGE = 40
_IDS_PER_SECOND = 1000 << 16
_INDEX_LAG = 600  # a status can be indexed after a younger one, so each round looks back this far


class _Server(Source):
    @property
    def _page_size(self) -> int:
        return min(_PAGE, max(2, self.settings.max_posts))  # one of them may be a repeat

    def _endpoint(self, path: str, **query: Any) -> str:
        given = {name: value for name, value in query.items() if value is not None}
        return f"{self.url.rstrip('/')}{path}?{urlencode({'limit': self._page_size, **given})}"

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
        if re.search(r"\w[+#]+(\s|$)", keyword):
            raise SourceError(f"no hashtag can spell the keyword, and #{tag} is about something else")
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
    """Search gives the newest matches first, so each round walks back to where the last one began.

    It takes an id for the whole second that the id was made in, and leaves that second out. So each bound lies beyond
    the last post seen, and `offset` leads through a second that fills a page.
    """

    def begin(self, cursor: Cursor) -> Cursor:
        return next_walk(cursor)

    def request(self, keyword: str, cursor: Cursor) -> str:
        bounds = {"min_id": _shifted(cursor.get("floor"), -_INDEX_LAG), "max_id": _shifted(cursor.get("before"), 1)}
        return self._endpoint("/api/v2/search", q=keyword, type="statuses", offset=cursor.get("skip") or None, **bounds)

    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        statuses = reply.json()["statuses"]
        if not statuses:
            return self._after_nothing(cursor)
        ids = sorted((str(status["id"]) for status in statuses), key=_age)
        posts, before, skip = [_post(status) for status in statuses], cursor.get("before"), cursor.get("skip", 0)
        top = cursor.get("top") or max(ids[-1], cursor.get("floor") or "", key=_age)
        # A page may be short though more follow, since the server filters it after cutting it.
        is_all_there_is = len(ids) == 1 or (skip and len(ids) < self._page_size)
        if before and _age(ids[0]) >= _age(before) and is_all_there_is:
            return Batch(posts, {"floor": top})
        is_same_second = _second(before) is not None and _second(before) == _second(ids[0])
        place = {"top": top, "before": ids[0], "skip": skip + len(ids) - 1 if is_same_second else 0}
        return Batch(posts, {"floor": cursor.get("floor"), **place}, more=True)

    def _after_nothing(self, cursor: Cursor) -> Batch:
        if cursor.get("restarted") or _second(cursor.get("before")):
            return after_silence(cursor)
        if _second(cursor.get("floor")):
            raise SourceError("the search gave nothing, not even the last post found. It is down, or that was deleted")
        return Batch([], {"floor": cursor.get("top") or cursor.get("floor")})


def _second(id: str | None) -> int | None:
    """When an id of Mastodon's own was made. Other servers have other ids, and take them as exact bounds."""
    return int(id) // _IDS_PER_SECOND if id and re.fullmatch("[0-9]{17,19}", id) else None


def _shifted(id: str | None, seconds: int) -> str | None:
    return id if (second := _second(id)) is None else str((second + seconds) * _IDS_PER_SECOND)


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
