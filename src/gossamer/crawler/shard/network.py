"""A shard's transports, one around the other: the browser around conditional requests around the login."""

from collections.abc import Awaitable
from functools import partial
from typing import TYPE_CHECKING

from gossamer.crawler.activity import Activity
from gossamer.crawler.login.sites import LoggedInSites
from gossamer.crawler.shard.kept_cookies import KeptCookies
from gossamer.crawler.visit.conditional import Conditional
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.earlier import Earlier, EarlierCrawl, EarlierRounds
from gossamer.crawler.visit.side_requests import Paced
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.settings import FetchSettings, FormLogin
from gossamer.fetch.transport import Request, Send, Transport
from gossamer.frontier.frontier import Frontier
from gossamer.store.folder import CrawlFolder
from gossamer.store.writer import ShardWriter

if TYPE_CHECKING:
    from gossamer.crawler.login.session import Session
    from gossamer.crawler.render.renderer import Renderer


class Network:
    def __init__(
        self,
        transport: Transport,
        settings: FetchSettings,
        store: ShardWriter,
        frontier: Frontier,
        marker: CrashMarker,
        activity: Activity,
    ) -> None:
        folder = store.folder
        self.transport, self._site_of = transport, folder.layout.domain_of
        self._frontier, self._marker, self._activity = frontier, marker, activity
        self.has_login = settings.credentials.has_login
        self._sites: LoggedInSites | None = None
        self._kept: KeptCookies | None = None
        self._session: Session | None = None
        if transport.cookies:
            self._sites = LoggedInSites(transport.cookies)
            self._sites.configure(settings.credentials)
            self._kept = KeptCookies(transport.cookies, store, self._sites)
        self._outermost = send = self._logged_in(settings.credentials.form)
        self.paced = Paced(send, frontier.hosts)
        self._conditional: Conditional | None = None
        self._renderer: Renderer | None = None
        earlier: Earlier | None = None
        if store.round > 1:
            earlier = EarlierRounds(store, frontier.revisits)
        elif previous := folder.manifest.previous:
            earlier = EarlierCrawl(CrawlFolder(folder.path / previous))
        if earlier:
            self._conditional = Conditional(send, self.paced.send, earlier, activity.notice)
            self._outermost = self._conditional.send

    def _logged_in(self, form: FormLogin | None) -> Send:
        wire, sites = self.transport.send, self._sites
        if not (sites and self.has_login):
            return wire

        async def discreet(request: Request) -> Response | Failure:
            if isinstance(result := await wire(request), Response):
                sites.withhold_cookies(result)
            return result

        if form is None:
            return discreet
        from gossamer.crawler.login.session import Session

        # A pace of its own, since a request that waits for the login may hold a slot of the other.
        paced = Paced(discreet, self._frontier.hosts)
        self._session = Session(form, discreet, paced.send, sites, self._activity.log)
        return self._session.send

    def save(self) -> None:
        if self._kept:
            self._kept.save()

    def configure(self, settings: FetchSettings) -> None:
        self.transport.reconfigure(settings)
        if self._sites:
            self._sites.configure(settings.credentials)
        if self._frontier.settings.rendering != "never" and self._renderer is None:
            from gossamer.crawler.render import renderer

            paced, log = self.paced, partial(self._activity.log, "info")
            self._renderer = renderer.Renderer(self._outermost, paced, self._frontier, self._site_of, self._marker, log)
            self._outermost = self._renderer.send
        if self._renderer:
            self._renderer.configure(settings, self.transport.cookies)

    def send(self, request: Request) -> Awaitable[Response | Failure]:
        return (
            self._concealing(self._session, request) if self._session and self._renderer else self._outermost(request)
        )

    async def _concealing(self, session: "Session", request: Request) -> Response | Failure:
        """A script may write a cookie into its page."""
        return session.conceal(await self._outermost(request))

    @property
    def is_rendering(self) -> bool:
        return bool(self._renderer and self._renderer.running)

    async def close(self) -> None:
        self.transport.close()
        if self._conditional:
            self._conditional.close()
        if self._renderer:
            await self._renderer.close()
