"""What one request can end in."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from gossamer.reasons import Reason


@dataclass(slots=True)
class Response:
    """The server answered, though perhaps not completely."""

    url: str
    status: int
    headers: dict[str, str]
    head: bytes
    """As received, with its closing blank line."""
    payload: bytes
    """Without chunk framing, but still content-encoded."""
    body: bytes
    request: bytes
    """As sent, without credentials and cookies."""
    address: str = ""
    """The server's IP address; empty behind a proxy."""
    started: float = 0.0
    """Epoch seconds."""
    sent_at: float = 0.0
    """`time.monotonic()` when the request was written."""
    truncated: str | None = None
    """A WARC-Truncated reason: length, time, disconnect or unspecified."""
    problem: str | None = None
    undecodable: bool = False
    body_skipped: bool = False
    location: bytes | None = None
    dns: float = 0.0
    connect: float = 0.0
    download: float = 0.0
    companions: "Sequence[Response]" = ()
    """What else was fetched on its behalf, such as a page's scripts, to be archived with it."""
    key: str | None = None
    """What it is stored under, if it answers anything but a GET."""
    lacks: Reason | None = None
    """What a browser should have added to the page, and did not."""
    protocol: str = ""
    """h2 or h2c if it came by HTTP/2. `head` and `request` then hold the same fields in the form of HTTP/1.1."""


@dataclass(slots=True, kw_only=True)
class Rendering(Response):
    """A page as it stood after its scripts had run. Its body is UTF-8."""

    original: Response
    screenshot: bytes | None = None
    """PNG."""
    files: Sequence[str] = ()
    """The pictures, fonts and media that it asked for."""


class FailureKind(StrEnum):
    REFUSED = "refused"  # by the address guard
    DNS = "dns"
    CONNECT = "connect"
    TLS = "tls"
    PROXY = "proxy"
    OFFLINE = "offline"  # this machine has no route, no resolver or no sockets left
    TIMEOUT = "timeout"
    DISCONNECT = "disconnect"
    PROTOCOL = "protocol"


@dataclass(slots=True)
class Failure:
    """No response head arrived."""

    kind: FailureKind
    reason: Reason
    sent_at: float | None = None
    """None if the server cannot have seen the request."""
    dns: float = 0.0
    connect: float = 0.0
    download: float = 0.0


class FetchError(Exception):
    """Carries a failure to `Fetcher.send`; it never leaves this package."""

    def __init__(self, kind: FailureKind, reason: Reason) -> None:
        super().__init__(kind, reason)
        self.kind = kind
        self.reason = reason


class Unprocessed(FetchError):
    """The server has said that it did nothing with the request, which can thus be sent again."""

    def __init__(self, reason: Reason, wants_http1: bool) -> None:
        super().__init__(FailureKind.DISCONNECT, reason)
        self.wants_http1 = wants_http1
