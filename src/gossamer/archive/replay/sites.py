"""Answers a request to one of the archived sites."""

import re
from email.utils import formatdate

from starlette.responses import HTMLResponse, Response

from gossamer.archive.replay.holdings import Held, Holdings
from gossamer.archive.replay.origins import Origins
from gossamer.archive.replay.own_pages import own_page
from gossamer.archive.replay.rewriting import HTML, Reference, Rewriter, Role, rewritten_type
from gossamer.store.rows import Outcome
from gossamer.web.charsets import media_type
from gossamer.web.markup import refresh_target
from gossamer.web.routes import document_of
from gossamer.web.urls import trimmed

_KEPT_HEADERS = ("content-type", "content-disposition", "content-language", "last-modified", "link")
_OF_SCRIPTS = re.compile(r"x-(?!frame-|content-|xss-|crawler-|webkit-|dns-)")  # such as an API's count of pages
_FRAMES = ("iframe", "frame", "object", "embed")
_NAMES_A_HOST = re.compile(r"[/\\]{2}|https?:", re.IGNORECASE)
_RANGE = re.compile(r"bytes=(\d{1,15})-(\d{0,15})")
_SENDABLE = re.compile(r"[\t\x20-\x7e\x80-\xff]*")


class Sites:
    def __init__(self, holdings: Holdings, origins: Origins) -> None:
        self._holdings, self._origins = holdings, origins

    def find(self, url: str) -> Held | None:
        """A script takes its scheme from the replayed page, and Chromium escapes a `|` in a path."""
        spellings = (url, url.replace("%7C", "|"), url.replace("http:", "https:", 1))
        held = next(filter(None, map(self._holdings.get, dict.fromkeys(spellings))), None)
        return held and held.as_served()

    def absence(self, url: str, method: str = "GET") -> Response:
        if method != "GET":
            why = f"No answer to this {method} request was archived, and nothing was sent to the live site."
        elif entry := self._holdings.entry(url):
            outcome, reason = entry.row.outcome, entry.row.reason
            fate = f"{outcome.replace('_', ' ')}: {reason}" if reason else "it was only checked"
            why = "The crawl has not fetched it yet." if outcome == Outcome.QUEUED else f"It was not stored ({fate})."
        else:
            why = "The crawl did not meet it."
        return self.notice("Not in this archive", url, why, 404)

    def notice(self, heading: str, url: str, why: str, status: int) -> Response:
        return HTMLResponse(own_page("notice", heading=heading, url=url, why=why, script=self._script), status)

    def answer(self, held: Held, url: str, destination: str | None, byte_range: str) -> Response:
        """`destination` is what the browser wants it for, and None from any other client."""
        capture, in_frame = held.capture, destination in _FRAMES
        dated = {"memento-datetime": formatdate(capture.fetched_at, usegmt=True)}
        if target := held.redirect():
            return Response(
                None, capture.status if capture.status // 100 == 3 else 302, self._leading_to(target) | dated
            )
        if in_frame and _folder(document_of(capture.url)) != _folder(url):  # from where relative links would miss
            return Response(None, 302, self._leading_to(capture.url))
        if in_frame and media_type(capture.content_type)[0] == "application/pdf":  # which no sandbox may show
            return self.notice("A PDF document", url, "", 200)
        stored, body = held.response()
        headers = {name: value for name, value in stored.items() if _is_kept(name, value)} | dated
        head = f'<script src="{self._script}"></script>' if self._script else ""
        rewriter = Rewriter(document_of(capture.url), self._address, head)
        if refresh := refresh_target(stored.get("refresh", "")):
            headers["refresh"] = stored["refresh"].replace(refresh, rewriter.url(refresh, Role.LINK))
        kind = rewritten_type(capture.content_type, body)
        # What a script fetches is its data, even if the server called it HTML.
        if kind and (kind != HTML or in_frame or destination is None):
            headers["content-type"] = f"{kind}; charset=utf-8"
            footer = self._footer(held) if kind == HTML else ""
            body = (rewriter.text_of(body, capture.content_type) + footer).encode(errors="replace")
        elif capture.status == 200 and (asked := _RANGE.fullmatch(byte_range)):
            return _part(body, int(asked[1]), int(asked[2] or len(body)), headers)
        status = capture.status if 200 <= capture.status < 600 else 502
        return Response(b"" if status in (204, 304) else body, status, headers)

    @property
    def _script(self) -> str | None:
        return f"{self._origins.home}/page.js"

    def _footer(self, held: Held) -> str:
        return ""  # the frame around the page has its date

    def _place(self, url: str) -> str:
        return self._origins.address(url)

    def _leading_to(self, url: str) -> dict[str, str]:
        return {"location": self._place(url)}

    def _address(self, reference: Reference) -> str:
        """Paths are kept, so a relative reference holds as it is, unless it depends on the page's encoding."""
        written, url, fragment, role = reference
        if not _NAMES_A_HOST.match(trimmed(written)) and (role is Role.GUESS or written.partition("#")[0].isascii()):
            return written
        return self._place(url) + fragment


def _is_kept(name: str, value: str) -> bool:
    """Of links, only an API's: a browser would act on the others."""
    is_wanted = name in _KEPT_HEADERS or _OF_SCRIPTS.match(name)
    return bool(is_wanted and _SENDABLE.fullmatch(value) and not (name == "link" and re.search("pre[^v]", value, re.I)))


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0].replace("%7C", "|")


def _part(body: bytes, first: int, last: int, headers: dict[str, str]) -> Response:
    """Without ranges, a browser cannot seek in sound or video."""
    if not (part := body[first : last + 1]):
        return Response(None, 416, {"content-range": f"bytes */{len(body)}"})
    return Response(part, 206, headers | {"content-range": f"bytes {first}-{first + len(part) - 1}/{len(body)}"})
