"""Whether a search engine could list a URL that is offered to it: in a sitemap, as canonical or as a translation."""

from functools import lru_cache
from typing import Literal

from gossamer.page.facts import FACTS
from gossamer.reports.audit.check import CheckRun
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.queries import result_for
from gossamer.reports.audit.targets import BROKEN, Targets

Obstacle = tuple[Literal["broken", "redirect", "noindex", "canonical"], str]  # and words that follow the URL
_UNANSWERED = Gap("unanswered", "{urls} offered to search engines that turned the crawler away or timed out")


class Indexing:
    def __init__(self, run: CheckRun) -> None:
        self._run = run
        self.judge = lru_cache(maxsize=4096)(Targets(run.analyser.reader).judge)
        self.obstacle = lru_cache(maxsize=4096)(self._obstacle)

    def _obstacle(self, url: str) -> Obstacle | None:
        """A URL of which too little is known is counted as not checked."""
        target, analyser = self.judge(url), self._run.analyser
        if broken := [fault for fault in target.faults if fault.kind in (BROKEN, "redirect_loop")]:
            return "broken", f"is broken: {broken[0].detail}"
        if target.redirected:
            return "redirect", "redirects"
        if target.unchecked or any(fault.kind == "unverified" for fault in target.faults):
            return self._run.leave_out(url, target.unchecked or _UNANSWERED)
        entry, facts = analyser.reader.find(target.final), result_for(analyser, FACTS, target.final)
        if facts and facts.forwards and facts.onward:
            return "redirect", "redirects"
        if (entry and entry.capture and entry.capture.noindex) or (facts and facts.bars_search):
            return "noindex", "is marked noindex"
        named = [link.url for link in facts.canonicals if link.url] if facts else []
        if named and url not in named and not any(self.is_same(each, target.final) for each in named):
            return "canonical", "names yet another as canonical"
        return None

    def is_same(self, url: str | None, page: str) -> bool:
        """Whether a URL is the page's, or a spelling of it that needs no redirect."""
        return url == page or bool(url and (target := self.judge(url)).final == page and not target.redirected)
