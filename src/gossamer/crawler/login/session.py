"""Wraps a transport: logs in before a site's first page, and again when the session has lapsed."""

from collections.abc import Callable
from time import monotonic

from gossamer.bounded import BoundedDict
from gossamer.crawler.login.doubts import Doubts
from gossamer.crawler.login.exchange import Exchange, Unavailable
from gossamer.crawler.login.form import LoginError
from gossamer.crawler.login.secrecy import mask
from gossamer.crawler.login.signs import Signs, signs_in
from gossamer.crawler.login.sites import LoggedInSites
from gossamer.crawler.login.turns import Turns
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.settings import FormLogin
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.actions.logout import logs_out
from gossamer.reasons import Why

Result = Response | Failure

_UNANSWERED_LOGINS = 3
_LOGOUTS_KEPT = 1000


class Session:
    """`paced` is `inner` at its host's pace, for the requests that no ticket covers."""

    def __init__(
        self, login: FormLogin, inner: Send, paced: Send, sites: LoggedInSites, log: Callable[[str, str], None]
    ) -> None:
        self._login, self._inner, self._paced, self._sites, self._log = login, inner, paced, sites, log
        self._turns, self._doubts = Turns(), Doubts()
        self._exchange: Exchange | None = None  # of the session in force
        self._error: LoginError | None = None
        self._logins = self._unanswered = 0
        self._keys: set[str] = set()  # the names of the cookies that the login brought
        self._vouched_at = 0.0  # the session still held then
        self._logouts: BoundedDict[str, bool] = BoundedDict(_LOGOUTS_KEPT)

    async def send(self, request: Request) -> Result:
        if not self._sites.has_form_login(request.url):
            return await self._inner(request)
        if request.url in self._logouts or logs_out(request.url):
            return Failure(FailureKind.REFUSED, Why.LOGOUT())
        try:
            result = await self._send(request)
        except Unavailable as error:
            return error.failure
        except LoginError as error:
            self._error = error
            raise
        return self.conceal(result)

    def conceal(self, result: Result) -> Result:
        if isinstance(result, Response) and self._sites.has_form_login(result.url):
            passwords = [self._exchange.typed[name] for name in self._exchange.passwords] if self._exchange else []
            mask(result, self._sites.secrets(result.url, passwords))
        return result

    async def _send(self, request: Request) -> Result:
        # robots.txt needs no login, and its Crawl-delay is to hold for the login too.
        if request.anonymous or (not request.purpose and (not self._logins or request.url.endswith("/robots.txt"))):
            async with self._turns.shared():
                return await self._inner(request)
        is_late = False
        while True:
            async with self._turns.shared() as has_waited:
                if exchange := self._in_force():
                    result = await (self._paced if is_late or has_waited else self._inner)(request)
                    signs, answered_at = self._signs(result, exchange), monotonic()
                    if isinstance(result, Failure) or not self._doubts.arise(result, signs):
                        return self._accept(result, signs)
            async with self._turns.alone():
                if self._in_force() is None:
                    return await self._log_in_for(request)
                if exchange and self._exchange is exchange:  # else another request has logged in since
                    assert isinstance(result, Response)
                    if answered_at < self._vouched_at or not await self._has_lapsed(result, signs, exchange):
                        return self._accept(result, signs)
                    self._log("info", f"The session had lapsed at {request.url}.")
                    return await self._log_in_for(request)
            is_late = True

    def _in_force(self) -> Exchange | None:
        """A session whose cookies have all expired needs no witness."""
        return None if self._keys and self._keys.isdisjoint(self._sites.cookies()) else self._exchange

    async def _has_lapsed(self, doubted: Response, signs: Signs, exchange: Exchange) -> bool:
        doubts, seen, asked_at = self._doubts, None, monotonic()
        if doubts.witness:
            seen = self._signs(await self._paced(Request(doubts.witness)), exchange)
        has_lapsed = doubts.has_lapsed(doubted, signs, seen)
        if doubts.witness_is_inside and not has_lapsed:
            self._vouched_at = asked_at
        return has_lapsed

    async def _log_in_for(self, request: Request) -> Result:
        """The first answer of a new session is what the account gets, so it is never doubted: there is no loop."""
        self._exchange = None
        self._exchange = exchange = await self._log_in()
        self._doubts.begin(exchange.landing)
        signs = self._signs(result := await self._paced(request), exchange)
        self._keys = exchange.cookies & self._sites.cookies().keys()  # a flash message's has gone by now
        if self._logins > 1:
            self._doubts.note_retry(signs)
        elif isinstance(result, Response) and not (exchange.is_confirmed or signs.is_inside):
            if signs.is_refusal:
                raise exchange.rejection(result)
            self._log("notice", f"Nothing shows whether the login at {self._login.url} has worked. Look at a page.")
        return self._accept(result, signs)

    async def _log_in(self) -> Exchange:
        if self._error:
            raise self._error
        self._sites.forget_session()
        exchange = Exchange(self._login, self._paced, self._sites)
        try:
            await exchange.run()
        except Unavailable as error:
            self._unanswered += bool(exchange.page)
            if self._unanswered >= _UNANSWERED_LOGINS:
                raise LoginError(f"At {self._login.url} {error.failure.reason}. Resume later.") from None
            raise
        self._logins, self._unanswered = self._logins + 1, 0
        self._log("info", f"Logged in at {self._login.url}.")
        return exchange

    def _signs(self, result: Result, exchange: Exchange) -> Signs:
        if isinstance(result, Failure) or failure_of(result):
            return Signs()
        signs = signs_in(result, exchange.page, exchange.passwords, exchange.always_offers_logout)
        for url in signs.logouts:
            self._logouts[url] = True
        return signs

    def _accept(self, result: Result, signs: Signs) -> Result:
        if isinstance(result, Response):
            self._doubts.accept(result, signs)
        return result
