"""The requests of one page that runs in the browser. The crawl makes them itself, under its own rules."""

from collections.abc import Callable
from functools import cached_property

from gossamer.crawler.render.subresources import Subresources
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.crawler.visit.side_requests import Paced
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.transport import Request
from gossamer.frontier.actions.addresses import action_in
from gossamer.reasons import Why
from gossamer.spec.settings import CrawlSettings
from gossamer.web.markup import base_url
from gossamer.web.parsing import parse_html
from gossamer.web.resolver import resolve_all
from gossamer.web.urls import hostname_of, origin_of

MAX_PAGE_REQUESTS = 1000
MAX_PAGE_BYTES = 50_000_000
MAX_POST_BYTES = 1_000_000

_MOST_NOTED = 1000
_FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")


class PageRequests:
    """It keeps the `responses` for the archive, and notes what the page had to do `without`."""

    def __init__(
        self,
        page: Response,
        paced: Paced,
        shared: Subresources,
        site_of: Callable[[str], str],
        settings: CrawlSettings,
        has_login: bool,
    ) -> None:
        self._page, self._paced, self._shared, self._site_of = page, paced, shared, site_of
        self._settings, self._has_login = settings, has_login
        self.responses: list[Response] = []
        self.without: dict[str, Why] = {}  # from a URL and the cause, to the kind of gap that this makes
        self._requests = self._bytes = 0

    def deny(self, what: str, cause: str, why: Why = Why.RENDER_DENIED) -> None:
        if len(self.without) < _MOST_NOTED:
            self.without[f"{what} ({cause})"] = why

    async def load(self, request: Request, is_content: bool) -> Response | None:
        url, origin = request.url, origin_of(self._page.url)
        self._requests += 1
        if self._requests > MAX_PAGE_REQUESTS:
            self.deny(url, f"over {MAX_PAGE_REQUESTS:,} requests for one page", Why.RENDER_LIMIT)
        elif request.method != "GET" and (objection := self._objection_to_sending(request)):
            self.deny(url, objection)
        elif forbidden := await self._shared.objection(url, self._send):
            self.deny(url, forbidden)
        elif request.method != "GET" and self._has_login and not self._settings.render_post:
            self.deny(url, "with a login, a POST needs --render-post", Why.POST_WITHHELD)
        else:
            request.archives_body = not self._has_login
            cached = self._shared.cached(origin, url) if request.method == "GET" else None
            return self._weigh(request, cached or await self._send(request, self._over_budget), is_content)
        return None

    def _weigh(self, request: Request, result: Response | Failure, is_content: bool) -> Response | None:
        """Another site's failure is most often a tracker's, and leaves the crawl complete."""
        failed = Why.RENDER_FAILED if is_content and self.is_own(request.url) else Why.RENDER_DENIED
        if isinstance(result, Failure):
            is_refused = result.kind is FailureKind.REFUSED
            why = (Why.RENDER_LIMIT if self._over_budget() else Why.RENDER_DENIED) if is_refused else failed
            self.deny(request.url, str(result.reason), why)
        elif result.truncated or result.undecodable:
            is_too_long = result.truncated == "length" and failed is Why.RENDER_FAILED
            self.deny(request.url, result.problem or "incomplete", Why.TOO_LARGE if is_too_long else failed)
        else:
            if failure := failure_of(result):
                self.deny(request.url, str(failure.reason), failed)
            self._shared.keep(origin_of(self._page.url), result)
            return result
        return None

    def _objection_to_sending(self, request: Request) -> str | None:
        headers = request.headers or {}
        if request.method != "POST":
            return f"a crawl sends no {request.method}"
        if not self.is_own(request.url) or headers.get("origin", "null") not in (origin_of(self._page.url), "null"):
            return "a POST between two sites"
        if len(request.body) > MAX_POST_BYTES:
            return f"a POST of over {MAX_POST_BYTES:,} bytes"
        if headers.get("content-type", "").lower().startswith(_FORM_TYPES) and request.url in self._form_targets:
            return "a crawl submits no form"
        command = None if self._settings.follow_actions else action_in(request.url)
        return command and str(Why.ACTION(f"its address has {command}"))

    @cached_property
    def _form_targets(self) -> set[str]:
        page = self._page
        document = parse_html(page.body, page.headers.get("content-type", ""))
        actions = [form.attr("action") or page.url for form in document.select("form[method=post i]")]
        return set(resolve_all(actions, base_url(document, page.url), document.encoding or "utf-8").urls)

    def is_own(self, url: str) -> bool:
        return self._site_of(hostname_of(url)) == self._site_of(hostname_of(self._page.url))

    def _over_budget(self) -> str | None:
        return f"over {MAX_PAGE_BYTES:,} bytes for one page" if self._bytes > MAX_PAGE_BYTES else None

    async def _send(self, request: Request, objection: Callable[[], str | None] = lambda: None) -> Response | Failure:
        # Otherwise any page could have us fetch, and so read, what the user's login opens on another site.
        request.anonymous = not self.is_own(request.url)
        result = await self._paced.send(request, objection)
        if isinstance(result, Response):
            self._bytes += max(len(result.body), len(result.payload)) + len(request.body)
            self.responses.append(result)
        return result
