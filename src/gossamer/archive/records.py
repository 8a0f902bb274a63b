"""Turns other tools' records into captures of our own, whatever their order."""

import re
from collections import Counter
from collections.abc import Iterable

import msgspec

from gossamer.archive.rebuild import Catalogue, Rebuild
from gossamer.archive.repair import orphan_role
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.visit.stored import epoch_of, response_from
from gossamer.store.rows import Capture
from gossamer.store.warc.foreign import ForeignRecord
from gossamer.store.warc.records import split_message, without_coding
from gossamer.store.warc.scan import GZIP_MAGIC
from gossamer.web.keys import request_key
from gossamer.web.messages import declared_length, parse_head
from gossamer.web.urls import InvalidUrl, normalise, strip_session_ids

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,15})[ \t]*(?:;[^\r\n]*)?\r?\n")
_INTERIM = re.compile(rb"(?:HTTP/\S+ 1\d\d\b.*?\r?\n\r?\n(?=HTTP/))*", re.DOTALL)
_CUTS = ("length", "time", "disconnect")


def target_of(foreign: ForeignRecord, field: str = "warc-target-uri") -> str | None:
    try:
        return strip_session_ids(normalise(foreign.uri(field)))
    except InvalidUrl:
        return None


def date_of(foreign: ForeignRecord, field: str = "warc-date") -> float | None:
    try:
        return max(epoch_of(foreign.fields.get(field, "")), 0.0)
    except ValueError:
        return None


def objection_to(foreign: ForeignRecord) -> str | None:
    """What kind of record it is, if it is of a kind that a crawl cannot hold."""
    if foreign.kind not in ("response", "revisit"):
        return f"{foreign.kind[:20] or 'untyped'} record(s)"
    if target_of(foreign) is None:
        return "record(s) of something other than an http(s) URL"
    if date_of(foreign) is None:
        return "record(s) without a valid date"
    if foreign.request and not foreign.request.startswith((b"GET ", b"POST ")):
        return "answer(s) to requests other than GET and POST"
    if foreign.kind == "response" and not parse_head(foreign.block[:100]).status:
        return "response(s) without an HTTP status line"
    return None


class Import:
    def __init__(self, state: ShardState) -> None:
        self._store, self._writer, self._settings = state.store, state.writer, state.frontier.settings
        self._catalogue = Catalogue(state.store)
        self._rebuild = Rebuild(state, self._catalogue)
        self.left_out: Counter[str] = Counter()

    def run(self, records: Iterable[ForeignRecord]) -> None:
        for foreign in records:
            if objection := objection_to(foreign):
                self.left_out[objection] += foreign.kind != "warcinfo"
            elif foreign.kind == "revisit":  # its original may come later, or in another file
                self._catalogue.postpone(msgspec.msgpack.encode(foreign))
            else:
                self._add_response(foreign)
        for item in self._catalogue.postponed():
            self._add_revisit(msgspec.msgpack.decode(item, type=ForeignRecord))
        self._rebuild.run(lambda capture: orphan_role(capture, self._settings))

    def _add_response(self, foreign: ForeignRecord) -> None:
        interim = _INTERIM.match(foreign.block)
        foreign.block = foreign.block[interim.end() if interim else 0 :]
        head, payload = foreign.http()
        status, headers = parse_head(head)
        if status == 304:
            self._catalogue.postpone(msgspec.msgpack.encode(foreign))
            return
        cut = foreign.fields.get("warc-truncated")
        if foreign.cut or "warc-segment-number" in foreign.fields:
            cut = "length"
            self.left_out["end(s) of responses that are too long, or continue in another record"] += 1
        if "chunked" in headers.get("transfer-encoding", "").lower():
            payload, whole = _dechunked(payload)
        else:
            whole = status != 200 or (declared_length(headers) or 0) <= len(payload) or _is_decoded(headers, payload)
        cut = cut if cut in _CUTS else "unspecified" if cut or not whole else None
        capture = self._add(foreign, head, payload, cut)
        names = [foreign.uri("warc-record-id"), f"{capture.url} {int(capture.fetched_at)}", _digest(foreign)]
        self._catalogue.add(capture, filter(None, names))

    def _add_revisit(self, foreign: ForeignRecord) -> None:
        head = foreign.http()[0]
        status, url = parse_head(head).status, target_of(foreign) or ""
        referred = target_of(foreign, "warc-refers-to-target-uri") or url
        moment = int(date_of(foreign, "warc-refers-to-date") or -1)
        original = self._catalogue.named([foreign.uri("warc-refers-to"), _digest(foreign), f"{referred} {moment}"])
        if original is None and (status == 304 or "not-modified" in foreign.fields.get("warc-profile", "")):
            original = self._catalogue.latest(referred)
        if original is None:
            self.left_out["revisit(s) of a response that is in none of these files"] += 1
            return
        original_head, payload = self._store.http(original)
        head = original_head if status in (0, 304) else head
        self._catalogue.add(self._add(foreign, head, payload, original.truncated))

    def _add(self, foreign: ForeignRecord, head: bytes, payload: bytes, cut: str | None) -> Capture:
        if not head.endswith((b"\n\n", b"\n\r\n")):
            head = head.rstrip(b"\r\n") + b"\r\n\r\n"
        if _is_decoded(parse_head(head).headers, payload):
            head = without_coding(head)
        response = response_from(target_of(foreign) or "", head, payload, date_of(foreign) or 0.0, cut)
        response.request = foreign.request
        if foreign.is_post:  # it settles no URL, but `replay` needs it
            response.key = request_key("POST", response.url, split_message(foreign.request)[1])
        response.address = "".join(foreign.fields.get("warc-ip-address", "").split())
        response.protocol = next(iter(re.findall(r"\bh[23]c?\b", foreign.fields.get("warc-protocol", ""))), "")
        capture = self._writer.archive(response)
        self._rebuild.commit_if_due()
        return capture


def _digest(foreign: ForeignRecord) -> str:
    return foreign.fields.get("warc-payload-digest", "").lower()


def _is_decoded(headers: dict[str, str], payload: bytes) -> bool:
    """Some tools store the decoded body under the headers of the encoded one."""
    coding = headers.get("content-encoding", "").lower()
    if coding in ("gzip", "x-gzip"):
        return bool(payload) and not GZIP_MAGIC.startswith(payload[:2])
    return coding in ("br", "deflate", "zstd") and payload.lstrip()[:5].lower() in (b"<!doc", b"<html", b"<?xml")


def _dechunked(framed: bytes) -> tuple[bytes, bool]:
    """The payload, and whether it is all there. Some tools remove the framing and keep the header."""
    chunks, position = list[bytes](), 0
    while size := _CHUNK_SIZE.match(framed, position):
        if not (length := int(size[1], 16)):
            return b"".join(chunks), True
        position = size.end() + length
        chunks.append(framed[size.end() : position])
    return (b"".join(chunks), False) if chunks else (framed, True)
