"""WARC 1.1 records as bytes: one gzip member each."""

import os
import re
import struct
import time
from collections.abc import Mapping
from functools import lru_cache
from hashlib import sha1
from itertools import pairwise, product
from typing import NamedTuple, cast

from isal import isal_zlib

IDENTICAL_PAYLOAD = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
HTTP_RESPONSE = "application/http;msgtype=response"
HTTP_REQUEST = "application/http;msgtype=request"
PROTOCOL_FIELD = "WARC-Protocol"  # of a message that was translated into HTTP/1.1
GZIP = 31
InflateError = cast(type[Exception], isal_zlib.error)  # its stub calls it an instance

_BASE32 = ["".join(pair) for pair in product("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", repeat=2)]
_GZIP_HEAD = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_MAX_STORED = 0xFFFF
_WORTH_SPARING = 4096  # below that, compressing the heads saves a good share of the record
# gzip, zstd, xz, ZIP, PNG, JPEG, GIF, WOFF, WebP, WebM and MP4 with AVIF
_COMPRESSED = re.compile(
    rb"\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8|wOF[F2]"
    rb"|RIFF.{4}WEBP|\x1aE\xdf\xa3|.{4}ftyp",
    re.DOTALL,
)
_FRAMING = re.compile(rb"^(transfer-encoding|content-length)[ \t]*:[ \t]*([^\r\n]*)", re.IGNORECASE | re.MULTILINE)
_CODING = re.compile(rb"^content-encoding[ \t]*:", re.IGNORECASE | re.MULTILINE)
_HEAD_END = re.compile(rb"\r?\n\r?\n")


class WarcRecord(NamedTuple):
    fields: dict[str, str]
    block: bytes

    def http(self) -> tuple[bytes, bytes]:
        """The block as an HTTP head and payload. Records that hold no HTTP message have an empty head."""
        if not self.fields.get("Content-Type", "").startswith("application/http"):
            return b"", self.block
        return split_message(self.block)


def split_message(message: bytes) -> tuple[bytes, bytes]:
    """An HTTP message's head and payload."""
    end = _HEAD_END.search(message)
    split = end.end() if end else len(message)
    return message[:split], message[split:]


def new_record_id() -> str:
    digits = os.urandom(16).hex()
    return f"<urn:uuid:{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}>"


def warc_date(epoch: float) -> str:
    return f"{_whole_second(int(epoch))}.{int(epoch % 1 * 1e6):06}Z"


@lru_cache(maxsize=8)
def _whole_second(epoch: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(epoch))


def digest_label(digest: bytes) -> str:
    """In base 32, ten bits at a time: `base64.b32encode` takes longer than the hash of a page."""
    bits = int.from_bytes(digest)
    return "sha1:" + "".join([_BASE32[bits >> shift & 1023] for shift in range(8 * len(digest) - 10, -1, -10)])


def encode_record(fields: Mapping[str, str], *block: bytes) -> bytes:
    digest = sha1()
    for part in block:
        digest.update(part)
    lines = "".join([f"{name}: {value}\r\n" for name, value in fields.items()])
    head = (
        f"WARC/1.1\r\n{lines}WARC-Block-Digest: {digest_label(digest.digest())}\r\n"
        f"Content-Length: {sum(map(len, block))}\r\n\r\n"
    )
    record = b"".join([head.encode(), *block, b"\r\n\r\n"])
    if block and len(block[-1]) >= _WORTH_SPARING and _COMPRESSED.match(block[-1]):
        return _stored_member(record, len(record) - len(block[-1]) - 3)
    return isal_zlib.compress(record, 1, GZIP)


def _stored_member(data: bytes, first_cut: int) -> bytes:
    """A gzip member of stored blocks (RFC 1951 3.2.4), which ISA-L has no level for.

    The first cut splits the payload's own gzip mark, which a reader could take for a record's after damage.
    """
    parts: list[bytes | memoryview] = [_GZIP_HEAD]
    cuts = [*range(0, first_cut, _MAX_STORED), *range(first_cut, len(data), _MAX_STORED), len(data)]
    for start, end in pairwise(cuts):
        parts += struct.pack("<?HH", end == len(data), end - start, (end - start) ^ 0xFFFF), memoryview(data)[start:end]
    return b"".join([*parts, struct.pack("<II", isal_zlib.crc32(data), len(data) & 0xFFFFFFFF)])


def decode_record(member: bytes) -> WarcRecord:
    """Read one of our own records. Raises ValueError if it is cut or altered."""
    try:
        head, _, rest = isal_zlib.decompress(member, GZIP).partition(b"\r\n\r\n")
    except InflateError as error:
        raise ValueError(f"not a whole gzip member: {error}") from error
    fields = {name: value for name, _, value in (line.partition(": ") for line in head.decode().split("\r\n")[1:])}
    if fields.get("Content-Length") != str(len(rest) - 4):
        raise ValueError("the record's length is not the one it declares")
    return WarcRecord(fields, rest[:-4])


def without_coding(head: bytes) -> bytes:
    """The head for a payload that has been decoded."""
    return _CODING.sub(rb"X-Crawler-\g<0>", head)


def describe_payload(head: bytes, size: int) -> bytes:
    """Make a response's head true of its stored payload, which has no chunk framing and may be cut.

    Framing headers that no longer hold are kept under another name.
    """
    framing = _FRAMING.findall(head)
    if all(name.lower() == b"content-length" and value == b"%d" % size for name, value in framing):
        return head
    renamed = _FRAMING.sub(rb"X-Crawler-\g<0>", head)
    return b"%s\r\nContent-Length: %d\r\n\r\n" % (renamed.rstrip(b"\r\n"), size)
