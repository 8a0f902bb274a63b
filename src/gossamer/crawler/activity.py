"""What a shard has to tell its coordinator about its work."""

import time

from gossamer.crawler.protocol import Event, Times
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Tally
from gossamer.web.urls import host_of


class Activity:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._events: list[Event] = []
        self.times = Times()
        self.latest = ""
        self._has_advised = False
        self.searches_due: dict[object, float] = {}  # when each running search will next ask, by the wall clock

    def log(self, level: str, text: str) -> None:
        self._events.append(Event(level, text, time.time(), self._tally.pages))

    def notice(self, text: str) -> None:
        self.log("notice", text)

    def answered(self, status: int, url: str, settings: CrawlSettings) -> None:
        self.latest = f"{status} {url}"
        if status == 429 and not self._has_advised and settings.contact_advice:
            self._has_advised = True
            self.log("advice", f"{host_of(url)} limits the rate (HTTP 429). {settings.contact_advice}")

    @property
    def quiet_for(self) -> float:
        return max(0.0, min(self.searches_due.values(), default=0.0) - time.time())

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events
