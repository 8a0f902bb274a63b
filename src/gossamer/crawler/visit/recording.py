"""Turns a response into WARC records and a capture."""

from dataclasses import dataclass
from hashlib import sha1

from gossamer.fetch.results import Rendering, Response
from gossamer.store.rows import Capture
from gossamer.store.warc.records import (
    HTTP_REQUEST,
    HTTP_RESPONSE,
    IDENTICAL_PAYLOAD,
    describe_payload,
    digest_label,
    encode_record,
    new_record_id,
    warc_date,
)
from gossamer.store.writer import ShardWriter


@dataclass(slots=True, kw_only=True)
class Unchanged(Response):
    """An earlier crawl's response that still holds, by the server's 304 or else by a sitemap's date."""

    confirmation: Response | None


def describe(response: Response, url_id: int | None, spec: int) -> Capture:
    """The capture of a response, not yet stored."""
    capture = Capture(
        0,
        response.url,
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
        declared = response.headers.get("content-length", "")
        capture.size = int(declared) if declared.isascii() and declared.isdigit() and len(declared) < 18 else None
    else:
        capture.size, capture.truncated = len(response.body), response.truncated
        capture.sha1 = sha1(response.body).digest()
        capture.payload_sha1 = capture.sha1 if response.payload == response.body else sha1(response.payload).digest()
    return capture


def record(store: ShardWriter, response: Response, capture: Capture) -> bool:
    """Archive a response and store its capture. Says whether the same body was seen before."""
    if isinstance(response, Rendering):
        from gossamer.crawler.render.renderer import record_rendering

        record_rendering(store, response, capture)
        return False
    if isinstance(response, Unchanged):
        from gossamer.crawler.visit.conditional import record_unchanged

        return record_unchanged(store, response, capture)
    twin = store.same_body(capture.sha1) if capture.sha1 and response.status == 200 and response.payload else None
    if capture.payload_sha1:
        original = twin if twin and twin.payload_sha1 == capture.payload_sha1 and not capture.truncated else None
        _archive(store, response, capture, original)
    store.add_capture(capture)
    store.tally.requests += 1
    store.tally.bytes += capture.wire_size
    return twin is not None


def _archive(store: ShardWriter, response: Response, capture: Capture, original: Capture | None) -> None:
    assert capture.payload_sha1
    record_id = new_record_id()
    both = {"WARC-Target-URI": response.url, "WARC-Date": warc_date(response.started)}
    fields = {"WARC-Type": "revisit" if original else "response", "WARC-Record-ID": record_id, **both}
    if response.address:
        fields["WARC-IP-Address"] = response.address
    fields["Content-Type"] = HTTP_RESPONSE
    fields["WARC-Payload-Digest"] = digest_label(capture.payload_sha1)
    if original:
        capture.kind, capture.original = "revisit", original.id
        fields["WARC-Profile"] = IDENTICAL_PAYLOAD
        fields["WARC-Refers-To-Target-URI"] = original.url
        fields["WARC-Refers-To-Date"] = warc_date(original.fetched_at)
        fields["WARC-Truncated"] = "length"  # WARC 1.1 asks for it when a revisit keeps the HTTP headers
    elif response.truncated:
        fields["WARC-Truncated"] = response.truncated
    head = describe_payload(response.head, len(response.payload))
    answer = encode_record(fields, head, b"" if original else response.payload)
    request = encode_record(
        {
            "WARC-Type": "request",
            "WARC-Record-ID": new_record_id(),
            **both,
            "WARC-Concurrent-To": record_id,
            "Content-Type": HTTP_REQUEST,
        },
        response.request,
    )
    # An imported or copied response may come without its request.
    capture.warc, capture.offset = store.archive.append(answer, request if response.request else b"")
    capture.length = len(answer)
