"""One login: fetch the form, send it, and see whether that worked. None of it reaches the archive."""

import re
from dataclasses import dataclass, field
from functools import partial

from turbohtml import Document

from gossamer.crawler.login.form import LoginError, Submission, fill_in, find_form, with_names
from gossamer.crawler.login.signs import asks_for, document_of, links_to, signs_in
from gossamer.crawler.login.sites import LoggedInSites
from gossamer.crawler.visit.answers import onward
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.settings import FormLogin
from gossamer.fetch.transport import Request, Send
from gossamer.output.escaping import terminal_text
from gossamer.page.walls import is_challenge
from gossamer.reasons import Why
from gossamer.web.forms import post_headers
from gossamer.web.urls import origin_of

_REDIRECTS = 10
_FORMS = 3  # as when the name is asked first, and then the password
_COMPLAINTS = (
    "[role=alert], [id*=error i], [class*=error i], [class*=alert i], [class*=flash i], [class*=invalid i], .notice"
)
_REJECTION = re.compile(
    r"\b(?:invalid|incorrect|wrong|bad|unknown|failed)\b[^.]{0,40}\b(?:password|credentials|log-?in|user ?name)"
    r"|\b(?:password|credentials|log ?-?in|sign ?-?in|authentication)\b[^.]{0,40}"
    r"\b(?:invalid|incorrect|wrong|failed|unsuccessful|not (?:match|correct|valid))",
    re.I,
)
_REJECTING_QUERY = re.compile(r"[?&](?:(?:login[_-]?)?(?:error|failed)(?!=0|=false)\b|\w+=(?:failed|invalid))", re.I)
_A_NOTICE = 600  # characters


class Unavailable(Exception):
    """The server could not say yes or no."""

    def __init__(self, result: Response | Failure) -> None:
        failure = failure_of(result)
        assert failure
        # Such kinds are held against the host, and cost the URL that was waiting none of its attempts.
        is_lasting = isinstance(result, Failure) and result.kind in (FailureKind.TLS, FailureKind.REFUSED)
        kind = FailureKind.TLS if is_lasting else FailureKind.CONNECT
        self.failure = Failure(kind, Why.LOGIN_UNAVAILABLE(failure.reason))


@dataclass
class Exchange:
    login: FormLogin
    send: Send
    sites: LoggedInSites
    page: str = ""  # where the form was found
    passwords: set[str] = field(default_factory=set)  # the names of those fields
    typed: dict[str, str] = field(default_factory=dict, repr=False)  # the fields, by the names that the forms have
    always_offers_logout: bool = False  # also to strangers, so that it is a sign of nothing
    cookies: set[str] = field(default_factory=set)  # the names of those that it set or changed
    is_confirmed: bool = False  # by an offer to log out, or by a new cookie
    landing: str | None = None  # where it ended, if that can be asked for again and offers to log out

    async def run(self) -> None:
        response = await self._follow(Request(self.login.url))
        self.page, fields = response.url, dict(self.login.fields)
        if response.status >= 400 and not _has_form(response, fields):
            raise LoginError(f"The login page {self.page} answers HTTP {response.status}. Check --login.")
        self.always_offers_logout = signs_in(response, self.page, set()).is_inside
        unsent = set(fields)
        for _ in range(_FORMS):
            document = document_of(response)
            if document is None or (form := find_form(document, fields)) is None:
                break
            named = with_names(form, fields)
            unsent = (unsent & named.keys()) | (named.keys() - fields.keys())
            fields = self.typed = named
            submission = fill_in(form, document, response.url, fields)
            if not submission.used & unsent:
                break
            unsent -= submission.used
            before = self.sites.cookies()
            response = await self._follow(self._post(submission, response.url))
            self.passwords = submission.passwords
            if self.passwords or not unsent:
                return self._check(response, self.passwords or submission.used, before)
        if unsent == set(fields):
            raise LoginError(
                f"The page {self.page} has no login form. Name the page that has it with --login, "
                "or, if a script makes it, log in with a browser and give its --cookies."
            )
        raise self.rejection(response)

    def _post(self, submission: Submission, page: str) -> Request:
        return Request(submission.url, "POST", submission.body, post_headers(page, submission.url))

    async def _follow(self, request: Request) -> Response:
        for _ in range(_REDIRECTS):
            if request.body:
                self._check_recipient(request.url)
            self.sites.add(request.url)
            result = await self.send(request)
            if isinstance(result, Response) and is_challenge(result.status, result.headers):
                raise LoginError(f"A bot check guards {self.login.url}. Log in with a browser, and give its --cookies.")
            if isinstance(result, Failure) or failure_of(result):
                raise Unavailable(result)
            if not (target := onward(result)):
                return result
            again = partial(Request, target, request.method, request.body, request.headers)
            request = again() if result.status in (307, 308) else Request(target)
        raise LoginError(f"The login at {self.login.url} redirects more than {_REDIRECTS} times. Check --login.")

    def _check_recipient(self, url: str) -> None:
        named = origin_of(self.login.url)
        if origin_of(url) not in (named, named.replace("http:", "https:", 1)):
            raise LoginError(
                f"The login at {self.login.url} would send its fields to {origin_of(url)}, and they go only to "
                f"{named}. If you trust that site, name its form's page with --login."
            )

    def _check(self, response: Response, asked: set[str], cookies_before: dict[str, str]) -> None:
        signs = signs_in(response, self.page, asked, self.always_offers_logout)
        cookies = self.sites.cookies()
        self.cookies = {name for name, _ in cookies.items() - cookies_before.items()}
        self.is_confirmed = signs.is_inside or bool(self.cookies)
        if signs.is_inside:
            self.landing = None if response.key or response.status != 200 else response.url
            return
        document = document_of(response)
        text = " ".join(document.to_text().split()) if document else response.body[:_A_NOTICE].decode(errors="replace")
        if (
            not cookies
            or response.status == 401
            or (response.status >= 400 and response.key)
            or _REJECTING_QUERY.search(response.url)
            or (document and asks_for(document, asked))
            or (document and not self.is_confirmed and links_to(document, response.url, self.page))
            or _REJECTION.search(text if len(text) <= _A_NOTICE else _complaint(document))
        ):
            raise self.rejection(response)

    def rejection(self, response: Response) -> LoginError:
        said = _complaint(document_of(response))
        for _, value in sorted(self.login.fields, key=lambda pair: -len(pair[1])):
            said = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "***", said) if value else said
        cause = f'the site says "{terminal_text(said[:200])}"' if said else "the site did not accept it"
        cause += f" (HTTP {response.status})" * (response.status >= 400)
        return LoginError(f"The login at {self.login.url} failed: {cause}. Check the values of --login-field.")


def _has_form(response: Response, fields: dict[str, str]) -> bool:
    return (document := document_of(response)) is not None and find_form(document, fields) is not None


def _complaint(document: Document | None) -> str:
    texts = [" ".join(each.text.split()) for each in document.select(_COMPLAINTS)] if document else []
    texts = [text for text in texts if 0 < len(text) <= _A_NOTICE]
    return next(filter(_REJECTION.search, texts), texts[0] if texts else "")
