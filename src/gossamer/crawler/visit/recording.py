"""Turns a response into WARC records and a capture."""

from hashlib import sha1

from msgspec.structs import replace

from gossamer.crawler.visit.stored import LACKS_FIELD, Stored, Unchanged
from gossamer.fetch.results import Rendering, Response
from gossamer.reasons import dump
from gossamer.store.rows import Capture
from gossamer.store.warc.records import (
    HTTP_RESPONSE,
    IDENTICAL_PAYLOAD,
    NOT_MODIFIED,
    PROTOCOL_FIELD,
    decode_record,
    describe_payload,
    warc_date,
)
from gossamer.store.writer import ShardWriter
from gossamer.web.keys import screenshot_key
from gossamer.web.messages import declared_length


def describe(response: Response, url_id: int | None, spec: int) -> Capture:
    """The capture of a response, not yet stored."""
    if isinstance(response, Stored):
        return replace(response.capture, url_id=url_id, page=False)
    capture = Capture(
        0,
        response.key or response.url,
        url_id,
        response.started,
        response.status,
        response.headers.get("content-type", ""),
        spec,
        wire_size=len(response.head) + len(response.payload),
        elapsed=response.dns + response.connect + response.download,
        problem=response.problem,
    )
    if response.body_skipped:
        capture.size = declared_length(response.headers)
    else:
        capture.size, capture.truncated = len(response.body), response.truncated
        capture.sha1 = sha1(response.body).digest()
        capture.payload_sha1 = capture.sha1 if response.payload == response.body else sha1(response.payload).digest()
    return capture


def describe_made(key: str, kind: str, content_type: str, body: bytes, made_at: float) -> Capture:
    """The capture of what the browser made."""
    digest = sha1(body).digest()
    return Capture(0, key, None, made_at, 200, content_type, 0, kind, size=len(body), sha1=digest, payload_sha1=digest)


def record(store: ShardWriter, response: Response, capture: Capture) -> bool:
    """Archive a response and store its capture. Says whether the same body was seen before."""
    for companion in response.companions:
        record(store, companion, describe(companion, None, capture.spec))
    if isinstance(response, Stored):
        store.save_capture(capture)
        store.tally.pages += capture.page
        return capture.original is not None
    if isinstance(response, Rendering):
        _record_rendering(store, response, capture)
        return False
    if isinstance(response, Unchanged):
        return _record_unchanged(store, response, capture)
    return _record_response(store, response, capture)


def _record_response(store: ShardWriter, response: Response, capture: Capture) -> bool:
    may_repeat = response.status == 200 and response.payload and not response.key  # a revisit names only a URL
    twin = store.same_body(capture.sha1) if capture.sha1 and may_repeat else None
    if capture.payload_sha1:
        fields, payload = {"Content-Type": HTTP_RESPONSE}, response.payload
        if response.address:
            fields["WARC-IP-Address"] = response.address
        if response.protocol:
            fields[PROTOCOL_FIELD] = response.protocol
        if twin and twin.payload_sha1 == capture.payload_sha1 and not capture.truncated:
            # WARC 1.1 asks for WARC-Truncated when a revisit keeps the HTTP headers.
            fields |= _revisit(capture, twin, IDENTICAL_PAYLOAD) | {"WARC-Truncated": "length"}
            payload = b""
        elif response.truncated:
            fields["WARC-Truncated"] = response.truncated
        head = describe_payload(response.head, len(response.payload))
        store.archive.write(capture, fields, head, payload, request=response.request)
    store.add_capture(capture)
    store.count_request(capture.wire_size)
    return twin is not None


def _record_unchanged(store: ShardWriter, earlier: Unchanged, capture: Capture) -> bool:
    """Copy the earlier response under its own date, so that this folder needs no other; then note the 304."""
    answer = earlier.confirmation
    twin = store.same_body(capture.sha1) if capture.sha1 else None
    capture.wire_size = len(answer.head) if answer else 0
    # Replay tools cannot follow a revisit of a revisit, so the copy of a duplicate stands for itself.
    if answer is None or (twin and twin.payload_sha1 == capture.payload_sha1):
        store.tally.requests -= answer is None
        return _record_response(store, earlier, capture)
    copy = replace(describe(earlier, capture.url_id, capture.spec), wire_size=0)
    duplicate = _record_response(store, earlier, copy)
    capture.fetched_at = answer.started
    # With an empty block, replay tools serve the original's head and not the 304.
    fields = _revisit(capture, copy, NOT_MODIFIED) | _refers_to(store, copy)
    if answer.protocol:
        fields[PROTOCOL_FIELD] = answer.protocol
    store.archive.write(capture, fields, request=answer.request)
    store.add_capture(capture)
    store.tally.bytes += capture.wire_size
    return duplicate


def _record_rendering(store: ShardWriter, rendering: Rendering, capture: Capture) -> None:
    """Archive the server's response and, as a conversion of it, the rendering, which `capture` describes."""
    source = describe(rendering.original, None if "#" in rendering.url else capture.url_id, capture.spec)
    record(store, rendering.original, source)
    fields = _refers_to(store, source) | {"Content-Type": capture.content_type}
    if rendering.truncated:
        fields["WARC-Truncated"] = rendering.truncated
    if rendering.lacks:
        fields[LACKS_FIELD] = dump(rendering.lacks)
    capture.kind, capture.wire_size = "conversion", 0
    store.archive.write(capture, fields, rendering.body)
    store.add_capture(capture)
    if png := rendering.screenshot:
        picture = describe_made(screenshot_key(capture.url), "resource", "image/png", png, capture.fetched_at)
        picture.spec = capture.spec
        store.archive.write(picture, {"Content-Type": picture.content_type}, png)
        store.add_capture(picture)


def _revisit(capture: Capture, original: Capture, profile: str) -> dict[str, str]:
    capture.kind, capture.original = "revisit", original.id
    date = warc_date(original.fetched_at)
    return {"WARC-Profile": profile, "WARC-Refers-To-Target-URI": original.url, "WARC-Refers-To-Date": date}


def _refers_to(store: ShardWriter, capture: Capture) -> dict[str, str]:
    return {"WARC-Refers-To": decode_record(store.record_bytes(capture)).fields["WARC-Record-ID"]}
