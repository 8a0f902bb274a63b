"""What makes two answers the same, apart from the tokens and echoes of the URL that a wall prints."""

import re
from zlib import crc32

from gossamer.crawler.visit.outcomes import redirect_target
from gossamer.crawler.visit.stored import stored_response
from gossamer.errors import GossamerError
from gossamer.fetch.results import Response
from gossamer.page.wall_signs import Wall
from gossamer.page.walls import may_ask_something, wall_named_by
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables
from gossamer.web.messages import declared_length
from gossamer.web.parsing import is_html
from gossamer.web.urls import InvalidUrl, target_of

_MOST_BYTES = 400_000
_A_NOTICE = 2000  # bytes; a longer file that is not HTML is what was asked for
_UNSEEN = re.compile(rb"<(?:script\b.*?(?:</script>|\Z)|style\b.*?(?:</style>|\Z)|!--.*?(?:-->|\Z))", re.DOTALL)
_TAG = re.compile(rb"""<(?:(?:a|img)\b[^<>]{0,300}?\b(?:href|src)=["']?([^"'\s<>?]*))?[^<>]*>?""")
_DIGIT = re.compile(rb"\d")
_WORDS_OF_A_WALL = 4


def onward(response: Response) -> str | None:
    try:
        return redirect_target(response)
    except InvalidUrl:
        return None


def answer_key(response: Response) -> str | None:
    """Equal for the same answers. None for a file, which no wall is."""
    status, content_type = response.status, response.headers.get("content-type", "")
    if target := onward(response):
        return _redirect_key(response.url, target)
    if status >= 300:
        return str(status)
    if response.body_skipped or not is_html(content_type, response.body):
        length = declared_length(response.headers) or len(response.payload)
        is_notice = 0 < length < _A_NOTICE and ("text/plain" in content_type or "json" in content_type)
        is_json = is_notice and "json" in content_type and not response.body_skipped  # whose pages are much alike
        return f"{status} {crc32(response.body) if is_json else length}" if is_notice else None
    return f"{status} page {crc32(b' '.join(_lasting_words(response)))}"


def stored_key(shard: ShardTables, capture: Capture) -> str | None:
    if capture.redirect_to:
        return _redirect_key(capture.url, capture.redirect_to)
    if capture.status >= 300:
        return str(capture.status)
    if capture.warc is None:
        return f"{capture.status} {capture.size}"
    try:
        return answer_key(
            stored_response(shard, shard.rendered_from(capture) if capture.kind == "conversion" else capture)
        )
    except GossamerError:  # a damaged record is for `verify` to find
        return None


def _redirect_key(source: str, target: str) -> str:
    if source == target:  # as a check for cookies does
        return "to itself"
    return "to a login" if wall_named_by(target) is Wall.LOGIN else f"to {target.partition('?')[0]}"


def without_scripts(html: bytes) -> bytes:
    """And without styles and comments."""
    return _UNSEEN.sub(b" ", html)


def _lasting_words(response: Response) -> list[bytes]:
    words = _TAG.sub(rb" \1 ", without_scripts(response.body[:_MOST_BYTES].lower())).split()
    path = target_of(response.url).partition("?")[0].lower().encode()
    lasting = [word for word in words if not (len(word) > 5 and _DIGIT.search(word) and b"/" not in word)]
    if len(path) > 1 and (
        len(lasting) < len(words) or may_ask_something(response.body)
    ):  # else the path may be its subject
        lasting = [word for word in lasting if path not in word]
    return lasting if len(lasting) >= _WORDS_OF_A_WALL else words
