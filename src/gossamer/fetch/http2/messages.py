"""Messages between HTTP/1.1's form, which the client and the archive use, and HTTP/2's."""

import re
from collections.abc import Iterable
from http import HTTPStatus

Fields = list[tuple[bytes, bytes]]

_OF_THE_CONNECTION = frozenset(b"connection keep-alive proxy-connection te transfer-encoding upgrade".split())
_PHRASES = {b"%d" % status: status.phrase.encode() for status in HTTPStatus}
_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_ONE_LINE = bytes.maketrans(b"\r\n\0", b"   ")


def split_request(message: bytes, tls: bool) -> tuple[Fields, bytes]:
    """The fields and the body of a request that `RequestWriter` wrote."""
    head, _, body = message.partition(b"\r\n\r\n")
    start, *lines = head.split(b"\r\n")
    method, target, _ = start.split(b" ")
    fields = [(name.lower(), value.strip()) for name, _, value in (line.partition(b":") for line in lines)]
    host = next(value for name, value in fields if name == b"host")
    scheme = b"https" if tls else b"http"
    first = [(b":method", method), (b":scheme", scheme), (b":authority", host), (b":path", target)]
    return first + [field for field in fields if field[0] != b"host" and field[0] not in _OF_THE_CONNECTION], body


def response_head(fields: Iterable[tuple[bytes, bytes]]) -> bytes:
    """With the version 1.1, since replay tools read no other. No field can start a line of its own."""
    status, lines = b"", []
    for name, value in fields:
        if name == b":status":
            status = value if value.isdigit() else b""
        elif _NAME.fullmatch(name) and name.lower() not in _OF_THE_CONNECTION:
            lines.append(b"%b: %b\r\n" % (name, value.translate(_ONE_LINE)))
    return b"HTTP/1.1 %b %b\r\n%b\r\n" % (status, _PHRASES.get(status, b""), b"".join(lines))
