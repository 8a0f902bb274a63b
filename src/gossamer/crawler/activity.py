"""What a shard has to tell its coordinator about its work."""

import time

from gossamer.crawler.protocol import Event, Times
from gossamer.store.rows import Tally


class Activity:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._events: list[Event] = []
        self.times = Times()
        self.latest = ""

    def log(self, level: str, text: str) -> None:
        self._events.append(Event(level, text, time.time(), self._tally.pages))

    def notice(self, text: str) -> None:
        self.log("notice", text)

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events
