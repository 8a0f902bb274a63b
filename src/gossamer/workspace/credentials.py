"""The logins and tokens that were typed for a crawl. They are held in this process's memory, and nowhere else."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gossamer.bounded import BoundedDict
from gossamer.crawler.login.form import PASSWORD_ROLE as PASSWORD_ROLE
from gossamer.crawler.login.form import USER_ROLE as USER_ROLE
from gossamer.spec.model import CrawlSpec
from gossamer.spec.settings import ApiSource
from gossamer.spec.stores.base import key_of
from gossamer.web.urls import InvalidUrl, origin_of, seed_url

FORM_LOGIN = ("login", "login-field")  # as a spec's `secrets` name it
TOKEN_PREFIX = "GOSSAMER_SOURCE_"


@dataclass(repr=False)
class Credentials:
    login_page: str = ""
    login_fields: Mapping[str, str] = field(default_factory=dict)
    tokens: Mapping[str, str] = field(default_factory=dict)  # by variable
    is_tried: bool = False  # a run has had this login

    def add(self, newer: "Credentials") -> None:
        if newer.login_fields:
            self.login_page, self.login_fields, self.is_tried = newer.login_page, newer.login_fields, False
        self.tokens = {**self.tokens, **newer.tokens}

    def lacks_login(self, spec: CrawlSpec) -> bool:
        return logs_in(spec) and not self.login_fields

    def lacks_tokens(self, spec: CrawlSpec) -> list[ApiSource]:
        known = {*self.tokens, *os.environ}
        return [source for source in typed_sources(spec) if source.token_variable not in known]

    def run_options(self, spec: CrawlSpec) -> dict[str, Any]:
        """Fields in a mapping are taken as they are, so none can name a variable of the server."""
        has_login = logs_in(spec) and self.login_fields
        return {"login": self.login_page, "login_field": dict(self.login_fields)} if has_login else {}


_held: dict[str, Credentials] = {}
drafts: BoundedDict[str, Credentials] = BoundedDict(100)  # of forms that have not been saved yet, by ticket


def held_for(location: str) -> Credentials:
    return _held.setdefault(location, Credentials())


def take_from(location: str) -> Credentials:
    return _held.pop(location, Credentials())


def logs_in(spec: CrawlSpec) -> bool:
    return set(FORM_LOGIN) <= set(spec.crawl_settings.secrets)


def token_variable(url: str | None) -> str | None:
    """For a typed token. It is named after the service's origin, so a changed address is never sent it."""
    try:
        return TOKEN_PREFIX + key_of(origin_of(seed_url(url or "")))[:16].upper()
    except InvalidUrl:
        return None


def typed_sources(spec: CrawlSpec) -> list[ApiSource]:
    """Those whose token is typed in the cockpit."""
    sources = spec.crawl_settings.api_sources
    return [each for each in sources if each.token_variable and each.token_variable == token_variable(each.url)]
