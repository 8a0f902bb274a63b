"""One cookie, by RFC 6265."""

import re
from dataclasses import dataclass, field

from gossamer.web.messages import parse_date

MAX_COOKIE_BYTES = 4096
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
SESSION_NAME = re.compile(r"sess|sid|auth|token|login|[cx]srf|clearance|consent", re.I)


def may_be_session(name: str, value: str) -> bool:
    """Whether it may stand for state on the server."""
    return len(value) >= 16 or SESSION_NAME.search(name) is not None


@dataclass(frozen=True, slots=True)
class Cookie:
    name: str
    value: str = field(repr=False)
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expires: float | None
    http_only: bool = False  # no script may see it

    @property
    def size(self) -> int:
        return len(self.name) + len(self.value) + 2 + len(self.path)

    def goes_to(self, hostname: str, path: str) -> bool:
        if hostname != self.domain and not (self.subdomains and hostname.endswith("." + self.domain)):
            return False
        return path == self.path or path.startswith(self.path if self.path.endswith("/") else self.path + "/")

    def has_expired(self, now: float) -> bool:
        return self.expires is not None and self.expires <= now


def parse_cookie(line: str, hostname: str, request_path: str, now: float) -> Cookie | None:
    pair, *rest = line.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if not equals:
        name, value = "", name
    if not (name or value) or len(name) + len(value) > MAX_COOKIE_BYTES or CONTROL_CHARACTER.search(line):
        return None
    attributes = {key.strip().lower(): text.strip() for key, _, text in (part.partition("=") for part in rest)}
    if re.fullmatch(r"-?[0-9]+", attributes.get("max-age", "")):
        expires: float | None = now + float(attributes["max-age"])
    else:
        expires = parse_date(attributes["expires"]) if "expires" in attributes else None
    domain = attributes.get("domain", "").removeprefix(".").lower()
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = request_path.rpartition("/")[0] or "/"
    return Cookie(
        name, value, domain or hostname, bool(domain), path, "secure" in attributes, expires, "httponly" in attributes
    )
