"""HTTP/1.1 as the test servers read and write it, with nothing decoded or tidied."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http.client import responses as reasons

HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class Response:
    """A well-formed answer. It is HTML with a correct Content-Length unless `headers` say otherwise.

    Header values are sent as latin-1. A value of None leaves that header out; a list of pairs can repeat one.
    """

    status: int = 200
    headers: Mapping[str, str | None] | Sequence[tuple[str, str | None]] = ()
    body: str | bytes = b""

    def to_bytes(self) -> bytes:
        body = self.body.encode() if isinstance(self.body, str) else self.body
        headers = list(self.headers.items() if isinstance(self.headers, Mapping) else self.headers)
        given = {name.lower() for name, _ in headers}
        if "content-type" not in given:
            headers.append(("Content-Type", HTML))
        if self.status in (204, 304):
            body = b""
        elif not given & {"content-length", "transfer-encoding"}:
            headers.append(("Content-Length", str(len(body))))
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers if value is not None)
        return f"HTTP/1.1 {self.status} {reasons.get(self.status, 'Unknown')}\r\n{lines}\r\n".encode("latin-1") + body


@dataclass
class Request:
    """A request as it arrived. Header names are in lower case; `time` is `time.monotonic()`."""

    method: str
    target: str
    headers: dict[str, str]
    head: bytes = field(repr=False)
    time: float
    connection: int  # the same for requests that shared a socket
    body: bytes = b""


def read_head(head: bytes, connection: int) -> Request:
    first, *lines = head.decode("latin-1").rstrip("\r\n").split("\r\n")
    method, _, rest = first.partition(" ")
    headers: dict[str, str] = {}
    for line in lines:
        name, _, value = line.partition(":")
        name, value = name.lower(), value.strip()
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return Request(method, rest.rpartition(" ")[0], headers, head, time.monotonic(), connection)


def for_method(method: str, answer: bytes) -> bytes:
    return b"".join(answer.partition(b"\r\n\r\n")[:2]) if method == "HEAD" else answer
