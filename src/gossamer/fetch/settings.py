"""What a fetcher is told. Secrets stay out of every repr and message."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from gossamer.errors import UsageError

_LOGIN_HEADER = re.compile("cookie|auth|token|key|session", re.IGNORECASE)
_FRAMING_HEADERS = frozenset({"content-length", "transfer-encoding", "upgrade"})


@dataclass(frozen=True, slots=True)
class FormLogin:
    url: str
    fields: tuple[tuple[str, str], ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Credentials:
    origins: frozenset[str] = frozenset()
    """Only these are sent `headers` and `auth`. Cookies go where their own domains say."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    auth: str | None = field(default=None, repr=False)
    """USER:PASSWORD, for HTTP Basic authentication."""
    cookies_file: str | None = None
    form: FormLogin | None = None

    @property
    def has_login_header(self) -> bool:
        return bool(self.auth) or any(_LOGIN_HEADER.search(name) for name, _ in self.headers)

    @property
    def has_login(self) -> bool:
        return bool(self.cookies_file or self.form) or self.has_login_header


@dataclass(frozen=True, slots=True)
class FetchSettings:
    user_agent: str
    timeout: float
    max_bytes: int
    per_address: int
    proxy: str | None = field(default=None, repr=False)
    ca_file: str | None = None
    insecure: bool = False
    resolve: Mapping[str, str] = field(default_factory=dict)
    """Host name, `*.suffix` or `*`, to IP address."""
    allow_private: bool = False
    named_hosts: frozenset[str] = frozenset()
    """The hosts (name[:port]) that the user named, which may be private."""
    credentials: Credentials = Credentials()
    accept_language: str | None = None
    http2: bool = False
    """Offer it in every TLS handshake, and not only to a server that has refused HTTP/1.1."""


def check_settings(settings: FetchSettings) -> None:
    """Raise UsageError now for whatever would spoil every request later."""
    from gossamer.fetch.proxies import Proxies
    from gossamer.fetch.resolver import Pins

    Proxies(settings.proxy)
    Pins(settings.resolve)
    credentials = settings.credentials
    _check_value("--user-agent", settings.user_agent)
    _check_value("The Accept-Language header", settings.accept_language or "")
    for name, value in credentials.headers:
        if not re.fullmatch(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", name):
            raise UsageError("A --header has no valid name. Write it as 'Name: value'.")
        if name.lower() in _FRAMING_HEADERS:
            raise UsageError(f"--header cannot set {name}, which would break the requests. Leave it out.")
        _check_value(f"--header {name}", value)
    if credentials.auth is not None and ":" not in credentials.auth:
        raise UsageError("--auth has no colon. Write it as USER:PASSWORD.")
    if credentials.cookies_file:
        from gossamer.fetch.cookie_file import read_cookie_file

        read_cookie_file(credentials.cookies_file)
    if settings.ca_file:
        from gossamer.fetch.tls import check_ca_file

        check_ca_file(settings.ca_file)


def _check_value(what: str, value: str) -> None:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
        raise UsageError(f"{what} contains a line break or another control character. Remove it.")
