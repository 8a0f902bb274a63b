"""A crawl's counts over time, for charts. Old samples are thinned, so the file stays small however long it runs."""

from typing import Self

import msgspec
from msgspec import Struct

from gossamer.crawler.status import Status, revisited
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import Outcome, Revisit

TIMELINE_FILE = "timeline.json"
_EVERY = 1.0
_MOST_SAMPLES = 160
_RECENT = 10  # never thinned, so that the present rate can be read from them
_ASKED = (Outcome.FETCHED, Outcome.REDIRECT, Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR)


class Sample(Struct, array_like=True):
    seconds: float  # of crawling, summed over the runs
    pages: int
    outcomes: dict[str, int]
    harvest: float | None
    revisited: int = 0  # in the latest round
    due: int = 0

    @property
    def waiting(self) -> int:
        return self.outcomes.get(Outcome.QUEUED, 0) + self.due

    @property
    def steps(self) -> int:
        """URLs that have been asked for."""
        return self.revisited + sum(self.outcomes.get(outcome, 0) for outcome in _ASKED)


class Timeline:
    def __init__(self, samples: list[Sample] | None = None) -> None:
        self.samples = samples or []
        self._earlier_runs = self.samples[-1].seconds if self.samples else 0.0

    @classmethod
    def read(cls, folder: CrawlFolder) -> Self:
        try:
            return cls(msgspec.convert(folder.read_json(TIMELINE_FILE).get("samples", []), list[Sample]))
        except msgspec.ValidationError:
            return cls()

    def add(self, status: Status, *, last: bool = False) -> bool:
        """Take a sample if one is due, and say whether it was."""
        seconds = round(self._earlier_runs + status.seconds, 2)
        if self.samples and seconds - self.samples[-1].seconds < (0.01 if last else _EVERY):
            return False
        revisits = revisited(status), status.revisits.get(Revisit.DUE, 0)
        self.samples.append(Sample(seconds, status.pages, dict(status.outcomes), status.harvest, *revisits))
        if len(self.samples) > _MOST_SAMPLES:
            widest_gap = 4 * (seconds - self.samples[0].seconds) / _MOST_SAMPLES
            kept = self.samples[:1]
            for sample, following in zip(self.samples[1:-_RECENT], self.samples[2:], strict=False):
                if following.seconds - kept[-1].seconds > widest_gap:
                    kept.append(sample)
            self.samples = kept + self.samples[-_RECENT:]
        return True

    def record(self, folder: CrawlFolder, status: Status, *, last: bool = False) -> None:
        if self.add(status, last=last):
            folder.show_json(TIMELINE_FILE, {"samples": msgspec.to_builtins(self.samples)})
