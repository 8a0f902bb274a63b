"""Waits, scrolls and clicks until a page has shown all that it has, or a bound is reached."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, NamedTuple

from gossamer.crawler.render.interception import Interceptor
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings

QUIET_SECONDS = 0.4  # with no request and no change, after which a page has settled
PATIENT_SECONDS = 3.0  # the same for a page that is still blank, has a timer running, or never stops changing
TIMEOUTS_PER_PAGE = 4  # a page and all that it loads, politeness included, get this many times --timeout

_TICK = 0.1
_NOTABLE_TEXT = 50  # characters; a clock or a counter changes fewer


class _State(NamedTuple):
    elements: int = 0
    text: int = 0
    blank: bool = True
    loaded: bool = False
    waiting: bool = False

    def exceeds(self, other: "_State") -> bool:
        return self.elements > other.elements or self.text > other.text + _NOTABLE_TEXT


class _OutOfTime(Exception):
    pass


class Revealer:
    """`call` runs a function of the scripts beside this file."""

    def __init__(self, call: Callable[..., Awaitable[Any]], requests: Interceptor, settings: CrawlSettings) -> None:
        self._call, self._requests, self._settings = call, requests, settings
        self._deadline = monotonic() + TIMEOUTS_PER_PAGE * settings.timeout
        self._state = self._most = _State()
        self._changed_at = self._acted_at = 0.0
        self._loads = 0  # the times that it has grown
        self._awaited, self._unclicked = list(settings.wait_for), list(settings.click)

    async def run(self) -> list[Reason]:
        """Gives what the page may still lack."""
        lacks, limit = [], self._settings.max_scrolls
        try:
            await self._settle(lambda: not self._requests.destination and (self._state.blank or not self._state.loaded))
            self._most = self._state
            if self._requests.destination:
                return []
            while self._loads < limit and await self._bring_more():
                self._loads += 1
        except _OutOfTime:
            lacks.append(Why.RENDER_TIMEOUT("rendered before it had finished loading"))
        if self._loads >= limit:
            lacks.append(Why.MAX_SCROLLS(f"it was still growing at --max-scrolls {limit}"))
        lacks += [Why.NEVER_APPEARED(f"--wait-for {each} matched nothing") for each in self._awaited]
        if self._unclicked and self._unclicked == list(self._settings.click):
            lacks.append(Why.NOTHING_TO_CLICK(f"--click {', '.join(self._unclicked)} matched nothing"))
        return lacks

    async def _bring_more(self) -> bool:
        for way in (self._scroll, self._click, self._linger, self._click, self._wait_for):  # a button may come late
            if await way():
                return True
        return False

    async def _scroll(self) -> bool:
        while (step := await self._call("advance")) != "end":
            self._acted_at = self._now()
            if step == "longer" or self._requests.is_busy:
                await self._settle(lambda: False)
                if self._has_grown():
                    return True
        return False

    async def _click(self) -> bool:
        while self._settings.click and await self._call("clickNext", self._settings.click):
            self._requests.was_clicked, self._unclicked, self._acted_at = True, [], self._now()
            before = self._state
            if await self._outcome():
                return True
            await self._call("giveUpClick", before.exceeds(self._state))
            await self._measure()
        return False

    async def _linger(self) -> bool:
        """At the end of the page, where a loader may only now be starting."""
        if await self._outcome():
            return True
        await self._call("nudge")
        self._acted_at = self._now()
        return await self._outcome()

    async def _wait_for(self) -> bool:
        """Says whether what was missing has come."""
        if not self._awaited:
            return False
        until = self._now() + self._settings.timeout
        while self._awaited and self._now() < until:
            await asyncio.sleep(_TICK)
            await self._measure()
        return not self._awaited

    async def _outcome(self) -> bool:
        """Whether the page grows, given the time that its timers ask for."""
        await self._settle(lambda: self._state.waiting and not self._state.exceeds(self._most))
        return self._has_grown()

    def _has_grown(self) -> bool:
        """Beyond the most that it ever had, which a carousel soon stops doing."""
        state, most = self._state, self._most
        self._most = _State(max(state.elements, most.elements), max(state.text, most.text))
        return state.exceeds(most)

    async def _settle(self, expects_more: Callable[[], bool]) -> None:
        """Patience is spent while no request is under way."""
        patience, before = PATIENT_SECONDS, self._now()
        while True:
            await self._measure()
            now, requests = self._now(), self._requests
            idle = 0.0 if requests.is_busy else now - max(requests.active_at, self._acted_at)
            patience, before = patience - min(idle, now - before), now
            is_done = now - self._changed_at > QUIET_SECONDS and not expects_more()
            if idle > QUIET_SECONDS and (is_done or patience < 0):
                return
            await asyncio.sleep(_TICK)

    async def _measure(self) -> None:
        state = _State(**await self._call("measure"))
        if state[:-1] != self._state[:-1]:
            self._changed_at = monotonic()
        self._state = state
        if self._awaited:
            self._awaited = await self._call("unmatched", self._awaited)

    def _now(self) -> float:
        if (now := monotonic()) > self._deadline:
            raise _OutOfTime
        return now
