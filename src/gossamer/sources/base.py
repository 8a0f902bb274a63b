"""What a keyword source is. It does no I/O: it names the next request, and turns the reply into posts."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from gossamer.spec.settings import ApiSource

# A source's place in one keyword's results: any JSON object, empty at first. It is committed with the posts.
Cursor = dict[str, Any]


class Post(NamedTuple):
    id: str  # unique among all sources of its type
    url: str | None
    text: str
    links: Sequence[str] = ()  # what the crawl should fetch
    created_at: float | None = None
    author: str | None = None
    language: str | None = None


class Reply(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes
    received_at: float

    def json(self) -> Any:
        """The body of a successful JSON reply."""
        self.raise_for_status()
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise SourceError("the reply is not JSON. Check the source's url") from None

    def raise_for_status(self) -> None:
        if self.status in (401, 403, 422):
            raise SourceError(f"access was refused (HTTP {self.status}). Check the source's tokenVariable")
        if self.status != 200:
            raise SourceError(f"the server answered HTTP {self.status}. Check the source's url")


class Batch(NamedTuple):
    posts: Sequence[Post]
    cursor: Cursor
    more: bool = False  # ask again in this round, with the new cursor


class SourceError(Exception):
    """This keyword cannot be searched in this round."""


class TryLater(SourceError):
    """The same request may succeed after a pause."""


class Source(ABC):
    """A search service. Others plug in as entry points in the group `gossamer.sources`.

    Statuses 429 and 5xx, `Retry-After`, redirects and network faults are handled before `read` is called.
    """

    default_url: ClassVar[str] = ""
    least_delay: ClassVar[float] = 0.0  # between requests to the default server, whatever the crawl's delay

    def __init__(self, settings: ApiSource) -> None:
        self.settings = settings
        self.url = settings.url or self.default_url

    def begin(self, cursor: Cursor) -> Cursor:
        """The cursor that a round starts with, given where the last one ended or was cut short."""
        return cursor

    @abstractmethod
    def request(self, keyword: str, cursor: Cursor) -> str:
        """The URL to get next."""

    @abstractmethod
    def read(self, reply: Reply, cursor: Cursor) -> Batch:
        """The posts in a reply. Posts that were seen before do no harm."""

    def matches(self, keyword: str, post: Post) -> bool:
        """Whether to keep a post that `read` gave, if the service cannot be held to exact matches."""
        return True

    def pause_after(self, reply: Reply) -> float:
        """Seconds for which the service's own rate headers ask for silence."""
        return 0.0
