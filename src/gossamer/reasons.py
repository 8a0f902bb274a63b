"""Why a URL failed or was passed over: a kind, with details. Programs look at the kind, and never at the wording."""

# ruff: noqa: PIE796
import json
import re
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple


class Why(Enum):
    """Each kind with its wording. Its name is what is stored; call it with the details to make a reason."""

    def __new__(cls, wording: str) -> "Why":
        kind = object.__new__(cls)
        kind._value_ = len(cls.__members__)  # so that kinds may share a wording
        return kind

    def __init__(self, wording: str) -> None:
        self.wording = wording

    __hash__ = object.__hash__  # Enum's is written in Python, and every stored reason is looked up by it

    def __call__(self, *details: "str | int | Reason") -> "Reason":
        return Reason(self, details)

    # The spec's rules
    NOT_WHITELISTED = "not on the whitelist"
    OTHER_PART = "belongs to another --part"
    OUTSIDE_SCOPE = "outside --scope {}"
    EXCLUDED = "matches --exclude {} (a {})"
    NOT_INCLUDED = "matches no --include: {}"
    NOT_LISTED = "not listed (--only-listed {})"
    NOT_LINKED = "not linked from a page"
    UNLINKED = "no longer linked"
    HONEYPOT = "a honeypot: hidden from people and marked nofollow"
    NOFOLLOW = "linked only from pages marked nofollow (--obey-meta-robots)"
    NOT_CHOSEN = "not chosen by on_page"
    NOT_REQUESTED = "no handler asks for it any more"
    STRIPPED = "--strip-param makes it {}"
    ZERO_WEIGHT = "excluded by a weight of 0: {}"
    BESIDE_REDIRECT = "beside the path on {} that a seed redirects to"
    ACTION = "an action: {}"
    VIEW = "another view: URLs like {} have given nothing new"
    COPY = "a copy of {}"
    LOW_SCORE = "not expected to reach --min-score {}"
    # Limits
    MAX_DEPTH = "deeper than --max-depth {:d}"
    MAX_PAGES_PER_HOST = "the host has reached --max-pages-per-host {:d}"
    BUDGET = "the round's --budget is spent"
    MAX_REDIRECTS = "more than {:d} redirects in a row"
    MAX_HEAD = "the headers exceed our limit of {:d} KiB"
    URL_TOO_LONG = "too long"
    INVALID_URL = "not a valid URL"
    # robots.txt
    ROBOTS_RULE = "robots.txt: {}"
    ROBOTS_UNAVAILABLE = "robots.txt is unavailable ({!s}), so nothing may be fetched"
    CRAWL_DELAY = "its robots.txt asks for {} s between requests"
    # The way to the server
    NOT_HTTP_URL = "only http and https are fetched"
    PRIVATE_ADDRESS = "{}; to fetch it, {}"
    DNS_TIMEOUT = "cannot resolve {}: timed out"
    NO_NAME_SERVER = "cannot resolve {}: no name server answers"
    UNKNOWN_HOST = "cannot resolve {}: {}"
    PROXY_UNREACHABLE = "cannot connect to the proxy {}: {}"
    PROXY_FAILED = "the proxy failed: {!s}"
    PROXY_LOGIN = "the proxy wants a valid login (407); give it as http://USER:PASSWORD@HOST"
    PROXY_DECLINED = "cannot connect to {}: the proxy answered {:d}"
    SOCKS_LOGIN = "the SOCKS proxy wants a valid login; give it as socks5://USER:PASSWORD@HOST"
    SOCKS_DECLINED = "cannot connect to {}: the SOCKS proxy reports {}"
    CONNECT_TIMEOUT = "cannot connect to {}: timed out"
    CONNECTION_REFUSED = "cannot connect to {}: {}"
    NO_ROUTE = "cannot connect to {}: {}"
    NO_INTERMEDIATE = (
        "the certificate is not trusted, as the server sends no intermediate certificate with it; "
        "to accept it, pass that one as --ca-file, or --insecure"
    )
    # The answer
    TIMEOUT = "timed out waiting for an answer"
    DISCONNECTED = "the server closed the connection {}"
    BROKEN_STREAM = "the HTTP/2 exchange broke off: {}"
    HTTP_STATUS = "HTTP {:d}"
    RATE_LIMITED = "HTTP 429: rate limited"
    LONG_RETRY_AFTER = "{!s}, Retry-After {:d} s"
    REDIRECT_LOOP = "its redirects form a loop"
    NO_LOCATION = "HTTP {:d} with no Location to follow"
    LOCATION_TOO_LONG = "HTTP {:d} to a URL that is too long"
    INVALID_LOCATION = "HTTP {:d} to {}, which is not a valid http(s) URL"
    ONLY_CHECKED = "checked, not stored"
    WALL = "{} stands in its place"
    NEEDS_LOGIN = "it asks for a login"
    LOGOUT = "an action: it would log out"
    LOGIN_UNAVAILABLE = "the login is unavailable: {!s}"
    REPEATS = "another view of what is known"
    # Documents
    DOCUMENT = "read as a document"
    DOCUMENT_CHECKED = "checked, not stored"
    DOCUMENT_STORED = "stored, not read"
    DOCUMENT_SCANNED = "it has no legible text, as if scanned"
    DOCUMENT_PARTLY_SCANNED = "{:d} of its {:d} pages are pictures without text"
    DOCUMENT_LOCKED = "it is locked with a password"
    DOCUMENT_DAMAGED = "it is damaged ({})"
    DOCUMENT_TOO_COSTLY = "it is too costly to read: {}"
    # The browser. But for the first, their one detail says all that the page lacks.
    ROUTE = "a route that only a browser shows (--render auto)"
    RENDER_FAILED = "{}"
    RENDER_TIMEOUT = "{}"
    RENDER_LIMIT = "{}"
    MAX_SCROLLS = "{}"
    NEVER_APPEARED = "{}"
    POST_WITHHELD = "{}"
    RENDER_DENIED = "{}"
    SCREENSHOT_CUT = "{}"
    NOTHING_TO_CLICK = "{}"
    NOT_WORTH_RENDERING = "{}"
    # The crawler itself
    RETRYING = "to be retried after: {!s}"
    LOST_RECORD = "its archived copy was damaged"
    HANDLER_FAILED = "its handler failed: {}"
    OFFLINE = "--offline makes no request"
    CRASHED = "reading it killed the crawler twice"
    UNEXPECTED = "unexpected error {}"
    # Their one detail is a description from whatever found the fault.
    OTHER = "{}"
    TLS = "{}"
    GARBLED = "{}"
    UNDECODABLE = "{}"
    BODY_TIMEOUT = "{}"
    CUT_BODY = "{}"
    TOO_LARGE = "{}"
    FAULTY_BODY = "{}"
    NOT_A_LISTING = "{}"
    TRAP = "{}"
    FILTERED = "{}"


class Reason(NamedTuple):
    kind: Why
    details: "tuple[str | int | Reason, ...]" = ()

    def __str__(self) -> str:
        return self.kind.wording.format(*self.details)

    def __conform__(self, protocol: object) -> str:
        """How SQLite stores it."""
        return dump(self)


@lru_cache(maxsize=1024)
def dump(reason: Reason) -> str:
    return json.dumps(_as_list(reason), separators=(",", ":"))


@lru_cache(maxsize=1024)
def load(text: str, outcome: str | None = None) -> Reason:
    """Format 1 stored the wording itself, and none of its sentences begins as a JSON list does."""
    if text.startswith('["'):
        return _from_list(json.loads(text))
    return Why.TRAP(text) if outcome == "trap" else _from_sentence(text)


def _as_list(reason: Reason) -> list[Any]:
    return [reason.kind.name.lower(), *(_as_list(d) if isinstance(d, Reason) else d for d in reason.details)]


def _from_list(parts: list[Any]) -> Reason:
    return Why[parts[0].upper()](*(_from_list(part) if isinstance(part, list) else part for part in parts[1:]))


# Where a kind's wording does not tell its sentences of format 1 apart. A kind that is reworded needs a line here.
_SENTENCES = {
    Why.NO_ROUTE: r"cannot connect to (\S+): (.* unreachable|no route to host|connection timed out)",
    Why.TLS: r"((?:the certificate is not trusted|the TLS handshake failed): .*)",
    Why.BODY_TIMEOUT: r"(the body did not end within the time limit)",
    Why.CUT_BODY: r"(the connection closed before the (?:end of the body|body's end)|the chunked encoding is broken)",
    Why.TOO_LARGE: r"((?:the (?:decoded )?body|the rendering) is longer than [0-9,]+ bytes.*)",
    Why.NOT_A_LISTING: r"(.*it is not a sitemap or a feed)",
}
_FIELD = re.compile(r"\{(?::d|!s)?\}")


def _from_sentence(text: str) -> Reason:
    for kind, pattern in _sentence_patterns():
        if found := pattern.fullmatch(text):
            readers: dict[str, Any] = {"{}": str, "{:d}": int, "{!s}": _from_sentence}
            fields = zip(_FIELD.findall(kind.wording), found.groups(), strict=True)
            return kind(*(readers[field](value) for field, value in fields))
    return Why.OTHER(text)


@lru_cache
def _sentence_patterns() -> list[tuple[Why, re.Pattern[str]]]:
    """Those that hold another reason go first, since that one's wording might match the whole."""
    patterns = list(_SENTENCES.items())
    for kind in sorted(Why, key=lambda kind: not kind.wording.endswith("{!s}")):
        if kind.wording != "{}":
            marked = _FIELD.sub(lambda field: "\0" if field[0] == "{:d}" else "\1", kind.wording)
            patterns.append((kind, re.escape(marked).replace("\0", "([0-9]+)").replace("\1", "(.*?)")))
    return [(kind, re.compile(pattern, re.DOTALL)) for kind, pattern in patterns]
