"""The share of the latest pages that were on target: for the spec as a whole, and for each of several subjects."""

from collections import deque
from collections.abc import Iterable, Mapping

from gossamer.focus.scoring import PageScore, Scorer

ON_TARGET = 0.4  # of the highest score that the weights allow
_PAGES = 100


class Harvest:
    def __init__(self, scorer: Scorer, recent: Iterable[bool], by_subject: Mapping[str, Iterable[bool]]) -> None:
        self._top, wanted = scorer.top, scorer.subjects.wanted
        self.recent = deque(recent, _PAGES)
        self.by_subject = {each.label: deque(by_subject.get(each.label, ()), _PAGES) for each in wanted if wanted[1:]}

    def count(self, page: PageScore) -> None:
        self.recent.append(page.score >= ON_TARGET * self._top > 0)
        for subject, match in page.matches.items() if self.by_subject else ():
            self.by_subject[subject.label].append(match.score >= ON_TARGET)

    @property
    def whole(self) -> float | None:
        return sum(self.recent) / len(self.recent) if self.recent else None

    @property
    def each(self) -> dict[str, float]:
        return {label: sum(recent) / len(recent) for label, recent in self.by_subject.items() if recent}
