"""The rows of a shard's tables, with fields in the order of their columns."""

from enum import StrEnum
from typing import Final

from msgspec import Struct, field

from gossamer.reasons import Reason, load


class Outcome(StrEnum):
    QUEUED = "queued"
    FETCHED = "fetched"
    REDIRECT = "redirect"
    HTTP_ERROR = "http_error"
    NETWORK_ERROR = "network_error"
    BLOCKED = "blocked"
    REFUSED = "refused"
    OUT_OF_SCOPE = "out_of_scope"
    SKIPPED = "skipped"
    TRAP = "trap"
    INVALID = "invalid"


FAILURES: Final = (Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR, Outcome.BLOCKED, Outcome.REFUSED)


class Revisit(StrEnum):
    """What a round has made of a URL that an earlier one had an answer for."""

    DUE = "due"
    SAME = "same"
    NEW = "new"  # the answer differs, and has taken the earlier one's place
    FAILED = "failed"  # in a way that may pass; the earlier answer stands
    DENIED = "denied"  # by the site or a filter; the earlier answer stands
    DEFERRED = "deferred"  # beyond the round's budget


# Not an outcome: the row only gives a local id to a URL whose outcome another shard holds.
ELSEWHERE: Final = "elsewhere"
# The `attempts` of a URL that was skipped for good, and not by a rule that a new spec would apply again.
GIVEN_UP: Final = 1_000_000


# Added to the depth of what only a sitemap or feed leads to, so that any path from a seed counts as shorter.
UNLINKED: Final = 1 << 20
UNREACHED: Final = 1 << 30  # the depth of what nothing leads to


class Found:
    """Bits for the ways in which a URL was met. Plain integers, because the crawl tests them for every link."""

    LINK: Final = 1
    SEED: Final = 2
    ASSET: Final = 4
    LISTED: Final = 8  # named by a sitemap or feed
    SITEMAP: Final = 16  # is said or guessed to be a sitemap or feed
    PROBE: Final = 32  # made up, to learn a host's not-found page
    POSTED: Final = 64  # linked from a post that the API crawler found
    HONEYPOT: Final = 128  # linked, but hidden from people and marked nofollow
    NOFOLLOW: Final = 256  # linked from a page that asks robots not to follow
    DECLINED: Final = 512  # linked, but not chosen by the on_page callback
    GUESSED: Final = 1024  # a file that a script seems to load
    CHOSEN: Final = 2048  # returned by the on_page callback
    ACTS: Final = 4096  # the wording or markup of a link to it says that it changes something
    DISCOURAGED: Final = 8192  # first met through a link marked nofollow
    DECLARED: Final = 1 << 15  # named as a page by a header, a <link> or the like, which is no edge
    NAMED: Final = 1 << 16  # a SITEMAP that the site names, and no guess
    WRAPPED: Final = 1 << 17  # LISTED by a feed service on its own host, so perhaps a redirect to the site
    FRAMED: Final = 1 << 18  # shown inside a page, so that its own files are needed too
    INNER_FRAME: Final = 1 << 19  # shown inside what is FRAMED
    CITED: Final = 1 << 24  # named as canonical, as a translation or with a fragment, which the audit looks into
    PAGED: Final = 1 << 25  # linked from a page of JSON, so that JSON is a page here too
    REQUESTED: Final = 1 << 26  # by a scraper, whose handlers get whatever it gives
    FRAME: Final = FRAMED | INNER_FRAME
    EMBEDDED: Final = ASSET | GUESSED | FRAME
    ON_THE_OFF_CHANCE: Final = SITEMAP | NAMED | PROBE | GUESSED  # a 404 says nothing about the site


class Purpose:
    """Bits for what a request is to achieve."""

    CHECK: Final = 1  # learn the status
    STORE: Final = 2  # archive the body, whatever its type
    PAGE: Final = 4  # if it is HTML, it is a page
    LIST: Final = 8  # read it as a sitemap or feed
    INSPECT: Final = 16  # archive the body if it is HTML, though it is no page of the crawl


class UrlRow(Struct, gc=False):
    id: int
    url: str
    found: int
    depth: int
    outcome: str = ""
    reason: Reason | None = None
    purpose: int = 0
    priority: float = 0.0
    host: int | None = None  # set once the URL has been queued
    parent: int | None = None  # the URL before it on the shortest known path
    hops: int = 0
    attempts: int = 0
    capture: int | None = None
    spec: int = 0
    evidence: bytes | None = None

    def __post_init__(self) -> None:
        if isinstance(self.reason, str):  # as SQLite gives it
            self.reason = load(self.reason, self.outcome)

    @property
    def clicks(self) -> int:
        """The depth as users see it: links from a seed, or from a sitemap if no path from a seed is known."""
        return self.depth % UNLINKED


class Capture(Struct, gc=False):
    """One answer from a server, or one rendering."""

    id: int
    url: str  # a key of web/keys.py: for a GET, the URL
    url_id: int | None  # None for robots.txt and other requests outside the link graph
    fetched_at: float
    status: int
    content_type: str
    spec: int
    kind: str = "response"  # the WARC record's type: response, revisit, conversion or resource
    page: bool = False  # true only of a page's current capture
    size: int | None = None  # after content decoding
    wire_size: int = 0
    sha1: bytes | None = None
    payload_sha1: bytes | None = None
    elapsed: float = 0.0
    truncated: str | None = None
    problem: str | None = None
    redirect_to: str | None = None
    title: str | None = None
    noindex: bool = False
    nofollow: bool = False
    score: float | None = None
    score_parts: str | None = None
    warc: int | None = None  # None if the URL was only checked
    offset: int = 0
    length: int = 0
    original: int | None = None  # for a revisit, the capture whose record holds the body


class HostRow(Struct, gc=False):
    id: int
    name: str
    pages: int = 0
    errors: int = 0
    failures: int = 0  # in a row
    answered: bool = False
    delay: float = 0.0
    paused_until: float = 0.0
    waiting: float | None = None  # no queued URL has a higher priority; None if the queue is empty
    aside: str | None = None  # the run that gave up on it
    note: Reason | None = None  # why it did
    traps: bytes | None = None

    def __post_init__(self) -> None:
        if isinstance(self.note, str):  # as SQLite gives it
            self.note = load(self.note)


class RobotsRow(Struct, gc=False):
    origin: str
    host: int
    fetched_at: float
    status: int | None
    body: bytes = b""
    outcome: str | None = None  # what becomes of all the origin's URLs when the file cannot be had
    reason: Reason | None = None

    def __post_init__(self) -> None:
        if isinstance(self.reason, str):  # as SQLite gives it
            self.reason = load(self.reason)


class ShapeRow(Struct, gc=False):
    """The evidence on whether one shape of a site's URLs gives new content."""

    site: str
    shape: str
    asked: int = 0
    fruitful: int = 0
    barren: int = 0  # in a row
    skipped: int = 0


class Message(Struct, array_like=True, gc=False):
    """A URL on its way to the shard that owns it."""

    url: str
    source: str | None
    depth: int
    found: int
    hops: int = 0
    evidence: bytes | None = None
    call: bytes | None = None  # a scraper's


class Share(Struct, array_like=True, gc=False):
    """The URLs that have one fate."""

    count: int = 0
    example: str = ""  # empty only between commits


class Scraped(Struct):
    """A scraper's totals, in one generation of its calls."""

    generation: int
    code: str  # a digest of the handlers that began it
    items: int = 0
    other_data: Share = field(default_factory=Share)  # requests that came again with other data


class Tally(Struct):
    """A shard's running totals."""

    pages: int = 0
    requests: int = 0
    bytes: int = 0
    empty_shells: int = 0
    a_shell: str | None = None  # the URL of one
    outcomes: dict[str, int] = {}
    fates: dict[str, Share] = {}  # see fates.py; format 1 has none
    revisits: dict[str, Share] = {}  # by `Revisit`, in the latest round
    budget: int | None = None  # the requests that this round has left
    scraped: Scraped | None = None

    def revisited(self, *states: Revisit) -> int:
        return sum(self.revisits[state].count for state in states if state in self.revisits)

    @property
    def waiting(self) -> int:
        return self.outcomes.get(Outcome.QUEUED, 0) + self.revisited(Revisit.DUE)
