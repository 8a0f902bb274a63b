"""A request, and whatever can answer one: the network, an archive, or another transport with something added."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gossamer.fetch.parser import WantBody
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.settings import FetchSettings

if TYPE_CHECKING:
    from gossamer.fetch.cookies import CookieJar


@dataclass(slots=True)
class Request:
    url: str  # normalised; a route in it is for the browser, and never sent
    method: str = "GET"
    body: bytes = b""
    headers: Mapping[str, str] | None = None
    handler: Callable[[Any], Any] | None = None  # is given the page, if the answer is one
    purpose: int = 0  # the bits of `Purpose`; none for a request outside the link graph, such as robots.txt
    last_try: bool = True
    max_bytes: int | None = None
    want_body: WantBody | None = None
    anonymous: bool = False  # it carries no credentials, and neither sends nor stores cookies
    archives_body: bool = False  # not by default, since a body may hold a login
    on_sent: Callable[[float], None] | None = None  # is told when it leaves, for the host's delay counts from then
    wait_turn: Callable[[], Awaitable[None]] | None = None  # the host's delay, if the server has it sent again

    @property
    def archived_body(self) -> bytes:
        return self.body if self.archives_body else b""


Send = Callable[[Request], Awaitable[Response | Failure]]


class Transport(ABC):
    """The end of a shard's request path. One that opens no connection needs only `send`."""

    on_certificate: Callable[[str, float], None] | None = None  # is told an origin, and when its certificate ends
    cookies: "CookieJar | None" = None

    @abstractmethod
    async def send(self, request: Request) -> Response | Failure:
        """Ask once. Redirects and retries are the caller's, since politeness applies to them."""

    @property
    def waiting(self) -> int:
        """Requests held back by the cap on connections to one address."""
        return 0

    @property
    def buffered(self) -> int:
        """Bytes of the bodies that are still arriving."""
        return 0

    async def reachable(self, url: str) -> bool:
        """Whether a new connection can be made. No request is sent."""
        return True

    def reconfigure(self, settings: FetchSettings) -> None:
        return None

    def close(self) -> None:
        return None


OpenTransport = Callable[[FetchSettings, Callable[[str], str]], Transport]  # given the settings, and a host's domain
