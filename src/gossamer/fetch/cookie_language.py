"""Keeps a language link from changing the language of the pages after it.

A site remembers the choice in a cookie of its own, or in the session. So a cookie that names another language than
the site first spoke is refused, and a URL that chooses one is requested outside the session. A gate overrules both.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from gossamer.bounded import BoundedDict
from gossamer.web.urls import InvalidUrl, location_url, target_of

_HOSTS = 10_000
_REDIRECTS = 1024
_LONGEST_GATE = 5
_WORD = r"lang(?:uage)?|locale|lng|culture|sprache|idioma|langue|lingua"
_TAG = r"[a-z]{2}(?:[-_][a-z]{2,4}){0,2}"
_NAMES = {"english": "en", "german": "de", "deutsch": "de", "french": "fr", "spanish": "es", "italian": "it"}
_CHOICE = re.compile(
    rf"(?:[?&](?:[\w-]{{0,20}}(?:{_WORD})(?:_?(?:id|code))?|hl)=|/(?:(?:set|switch|change)[-_]?)?(?:{_WORD})/)"
    rf"({_TAG}|{'|'.join(_NAMES)})(?![^&/?])",
    re.I,
)
_LANGUAGE_COOKIE = re.compile(rf"(?:{_WORD})(?![a-z]{{2}})|i18n|googtrans|^hl$", re.I)
_LANGUAGE_VALUE = re.compile(_TAG, re.I)
_HTML_LANGUAGE = re.compile(rb"<html\b[^>]{0,500}?\blang=[\"']?([a-z]{2})", re.I)


@dataclass(slots=True)
class _Host:
    language: str = ""  # unknown
    pages: int = 0
    needs_session: bool = False


class LanguageGuard:
    def __init__(self) -> None:
        self._hosts: BoundedDict[str, _Host] = BoundedDict(_HOSTS)
        self._redirects: BoundedDict[str, str] = BoundedDict(_REDIRECTS)

    def sets_apart(self, hostname: str, url: str) -> bool:
        """Whether a request is to be made outside the session. One that is made again has met a gate."""
        host = self._hosts.get(hostname)
        if host is None or host.needs_session or url in self._redirects:
            return False
        choice = _CHOICE.search(target_of(url))
        return choice is not None and not self._is_own(host, choice[1])

    def note(self, hostname: str, url: str, status: int, headers: Mapping[str, str], body: bytes, apart: bool) -> None:
        """Learn from a response, after its cookies have been judged."""
        host = self._hosts.get(hostname)
        if host:
            host.pages += status == 200 and "html" in headers.get("content-type", "")
            host.needs_session |= apart and status in (401, 403)
        elif status == 200 and "html" in headers.get("content-type", "") and not url.endswith("/robots.txt"):
            stated, chosen = _HTML_LANGUAGE.search(body, 0, 4096), _CHOICE.search(target_of(url))
            language = chosen[1] if chosen else stated[1].decode() if stated else headers.get("content-language", "")
            self._hosts[hostname] = _Host(_primary(language), 1)

    def is_gate(self, url: str, location: str) -> bool:
        """Note a redirect, and say whether it closes a circle, which only a cookie can open."""
        with suppress(InvalidUrl):
            step = self._redirects[url] = location_url(location.encode("latin-1"), url)
            for _ in range(_LONGEST_GATE):
                if step == url:
                    return True
                step = self._redirects.get(step, "")
        return False

    def refuses(self, hostname: str, url: str, name: str, value: str) -> bool:
        host = self._hosts.get(hostname)
        if host is None:  # what the seed leads to is the user's choice
            return False
        is_in_url = _LANGUAGE_VALUE.fullmatch(value) and re.search(rf"[/=]{value}(?![^&/?])", target_of(url), re.I)
        return bool(is_in_url or _LANGUAGE_COOKIE.search(name)) and not self._is_own(host, value)

    def _is_own(self, host: _Host, language: str) -> bool:
        # A first page that states no language may only ask for one.
        return _primary(language) == (host.language or ("en" if host.pages == 1 else None))


def _primary(language: str) -> str:
    return _NAMES.get(language.lower()) or language[:2].lower()
