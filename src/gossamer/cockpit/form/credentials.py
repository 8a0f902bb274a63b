"""The fields for a site's login and a service's token. What is secret in them is never sent back to the browser."""

import secrets
from collections.abc import Sequence

from gossamer.cockpit.form.controls import Typed
from gossamer.spec import CrawlSpec
from gossamer.spec.options import FIELDS, with_field
from gossamer.spec.problems import Problem
from gossamer.spec.reading import Reader
from gossamer.spec.types import with_scheme
from gossamer.workspace.credentials import (
    FORM_LOGIN,
    PASSWORD_ROLE,
    TOKEN_PREFIX,
    USER_ROLE,
    Credentials,
    drafts,
    logs_in,
    token_variable,
)

SECRETS, SOURCES = FIELDS["secrets"].path, FIELDS["api_sources"].path
PAGE, USER, PASSWORD, MORE = "login.page", "login.user", "login.password", "login.more"
LONGEST, MOST_FIELDS = 2000, 20


def is_secret(name: str) -> bool:
    return name in (PASSWORD, MORE) or name.endswith("token")


class CredentialFields:
    """A form that comes back has a ticket, under which the server still holds the secrets that were typed in it."""

    def __init__(self) -> None:
        self.page = self.user = self.ticket = ""
        self.logs_in = False  # as the spec in the form already says
        self.typed = Credentials()
        self.problems: list[Problem] = []

    def show(self, spec: CrawlSpec) -> list[str]:
        """Returns the spec's other secrets, which no form can give."""
        self.logs_in = logs_in(spec)
        return [name for name in spec.crawl_settings.secrets if name not in FORM_LOGIN]

    def take(self, values: Typed, sources: Sequence[dict[str, str]] = ()) -> None:
        self.page, self.user = values.get(PAGE, "").strip(), values.get(USER, "").strip()
        self.logs_in = bool(values.get("login.wanted"))
        earlier = drafts.get(values.get("login.ticket", ""), Credentials())
        self.typed.tokens = {**earlier.tokens, **self._tokens(sources)}
        if self.page or self.user or values.get(PASSWORD) or values.get(MORE, "").strip():
            self._take_login(values, earlier)
        if self.typed.login_fields or self.typed.tokens:
            self.ticket = secrets.token_urlsafe(16)
            drafts[self.ticket] = self.typed

    @property
    def has_password(self) -> bool:
        return PASSWORD_ROLE in self.typed.login_fields

    @property
    def has_more(self) -> bool:
        return bool(self.typed.login_fields.keys() - {USER_ROLE, PASSWORD_ROLE})

    def added_to(self, spec: CrawlSpec) -> CrawlSpec:
        if not (self.logs_in or self.page):
            return spec
        return with_field(spec, FIELDS["secrets"].place, tuple(sorted({*spec.crawl_settings.secrets, *FORM_LOGIN})))

    def _take_login(self, values: Typed, earlier: Credentials) -> None:
        reader = Reader(CrawlSpec)
        (page,) = reader.read([self.page], FIELDS["seed_urls"]) if self.page else ("",)
        self.problems += [Problem(PAGE, message) for _, message in reader.problems]
        if not self.page:
            self.problems.append(Problem(PAGE, "give the address of the page that has the site's login form."))
        fields = {name: value for name, value in earlier.login_fields.items() if name != USER_ROLE}
        fields |= {
            name: value for name, value in ((USER_ROLE, self.user), (PASSWORD_ROLE, values.get(PASSWORD))) if value
        }
        lines = [line.partition("=") for line in values.get(MORE, "").splitlines() if line.strip()]
        if len(lines) > MOST_FIELDS or not all(name.strip() and equals for name, equals, _ in lines):
            self.problems.append(Problem(MORE, f"write up to {MOST_FIELDS} lines like company=tea."))
        else:
            fields |= {name.strip(): value.strip() for name, _, value in lines}
        if not fields.keys() - {USER_ROLE}:
            self.problems.append(Problem(PASSWORD, "type the password."))
        elif max(map(len, (*fields, *fields.values()))) > LONGEST:
            self.problems.append(Problem(PASSWORD, f"each part of a login may have at most {LONGEST:,} characters."))
            return
        self.typed.login_page, self.typed.login_fields = page or "", fields

    def _tokens(self, sources: Sequence[dict[str, str]]) -> dict[str, str]:
        """Each leaves its row, which names a variable in its place."""
        tokens = {}
        for number, row in enumerate(sources, 1):
            token, named = row.pop("token", "").strip(), row.get("tokenVariable", "")
            needs_one = row.get("type", "").strip().lower() == "mastodon-search" and not named
            if token or needs_one or named.startswith(TOKEN_PREFIX):
                row["tokenVariable"] = token_variable(with_scheme(row.get("url", ""))) or ""
            if token and not (row["tokenVariable"] and token.isascii() and token.isprintable() and " " not in token):
                self.problems.append(Problem(SOURCES, f"row {number}: a token is one word, and needs an address."))
            elif len(token) > LONGEST:
                self.problems.append(Problem(SOURCES, f"row {number}: a token has at most {LONGEST:,} characters."))
            elif token:
                tokens[row["tokenVariable"]] = token
        return tokens
