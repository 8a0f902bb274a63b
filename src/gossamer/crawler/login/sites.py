"""The sites that a run is logged in to, by any means. Their cookies are secrets."""

import re
from collections.abc import Callable
from time import time
from urllib.parse import quote_plus, unquote

from gossamer.crawler.login.secrecy import withhold_cookies
from gossamer.fetch.cookie import may_be_session
from gossamer.fetch.cookies import CookieJar
from gossamer.fetch.results import Response
from gossamer.fetch.settings import Credentials
from gossamer.web.urls import hostname_of

# A shorter value, or a plain word, could stand in a page by chance.
_TELLING_COOKIE, _TELLING_PASSWORD = 16, 8
_FOR_FORMS = re.compile("[cx]srf|nonce|forgery|verification", re.I)  # a page must print these
_NAMES_A_SESSION = re.compile("sess|sid|auth|logged", re.I)


class LoggedInSites:
    def __init__(self, jar: CookieJar) -> None:
        self._jar = jar
        self._by_form = jar.logged_in
        self._by_header: set[str] = set()

    def configure(self, credentials: Credentials) -> None:
        seeds = set(map(self._site, credentials.origins)) if credentials.has_login else set()
        if credentials.has_login_header:
            self._by_header |= seeds
        if form := credentials.form:
            # A login on a site that is no seed's is one that signs the seeds in.
            own = self._site(form.url)
            self._by_form |= {own} if own in seeds else {own, *seeds}

    def add(self, url: str) -> None:
        """It has taken part in the login."""
        self._by_form.add(self._site(url))

    def __contains__(self, site: object) -> bool:
        return site in self._by_form or site in self._by_header or self._jar.is_given(str(site))

    def has_form_login(self, url: str) -> bool:
        return self._site(url) in self._by_form

    def cookies(self) -> dict[str, str]:
        """Those of the form login's sites that have not expired."""
        held = (each.cookie for site in self._by_form for each in self._jar.held(site))
        return {f"{each.domain}{each.path} {each.name}": each.value for each in held if not each.has_expired(time())}

    def forget_session(self) -> None:
        for site in self._by_form:
            self._jar.forget(site)

    def withhold_cookies(self, response: Response) -> None:
        """All, after a form login. Under another, those that the user gave and those that may be a session's."""
        if "set-cookie" in response.headers and (site := self._site(response.url)) in self:
            withhold_cookies(response, (lambda line: True) if site in self._by_form else self._is_session(site))

    def _is_session(self, site: str) -> Callable[[str], bool]:
        given = {held.cookie.name for held in self._jar.held(site) if held.given}

        def is_session(line: str) -> bool:
            name, _, value = line.partition(";")[0].partition("=")
            return name.strip() in given or may_be_session(name, value)

        return is_session

    def secrets(self, url: str, passwords: list[str]) -> set[bytes]:
        """The passwords and session cookies, as a page might spell them."""
        found = set()
        for value in passwords:
            if len(value) >= _TELLING_PASSWORD and not (value.isalpha() or value.isdigit()):
                spelled = value.encode(errors="replace")
                found |= {spelled, quote_plus(spelled).encode()}
        for cookie in (held.cookie for held in self._jar.held(self._site(url))):
            is_session = cookie.http_only or _NAMES_A_SESSION.search(cookie.name)
            if is_session and _is_a_token(cookie.value) and not _FOR_FORMS.search(cookie.name):
                found |= {cookie.value.encode("latin-1"), unquote(cookie.value, "latin-1").encode("latin-1")}
        return found

    def _site(self, url: str) -> str:
        return self._jar.site(hostname_of(url + "/").strip("[]"))


def _is_a_token(value: str) -> bool:
    """And not, say, the address of the page last seen, or the user's."""
    plain = unquote(value)
    is_address = plain.startswith(("/", "http")) or "@" in plain
    return len(value) >= _TELLING_COOKIE and not is_address and re.search(r"\d[A-Za-z]|[A-Za-z]\d", plain) is not None
