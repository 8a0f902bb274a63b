"""Steers a crawl by its spec: scores each page, learns from it, and ranks the links."""

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np

from gossamer.focus.atlas import Link, Sight, is_index
from gossamer.focus.evidence import Evidence, decode, encode
from gossamer.focus.factors import Factors
from gossamer.focus.harvest import ON_TARGET
from gossamer.focus.outline import Outline
from gossamer.focus.promise import Judge, first_guess, trained_judge
from gossamer.focus.ranking import Ranking, text_of
from gossamer.focus.scoring import PageScore, Scorer
from gossamer.focus.standings import Standings
from gossamer.focus.subjects import address_words
from gossamer.page.applications import KINDS
from gossamer.reasons import Reason, Why
from gossamer.spec.model import CrawlSpec
from gossamer.web.html import PageReading
from gossamer.web.urls import origin_of


class Assessment(NamedTuple):
    page: PageScore
    evidence: dict[str, bytes]


class Guide:
    def __init__(self, spec: CrawlSpec) -> None:
        self.scorer = Scorer(spec)
        self.factors = Factors(self.scorer, reads_documents=spec.crawl_settings.documents)
        self.stamp = crc32(
            msgspec.json.encode((spec.online_analysis_config, spec.html_crawl_spec.language_preferences))
        )
        self._min_score = spec.crawl_settings.min_score or 0.0

    def prepare(self, warn: Callable[[str], None], *, download: bool = False) -> None:
        """Load the model, if there is one, and say what in the spec can have no effect."""
        self.scorer.subjects.load_model(warn, download=download)
        for label in self.scorer.subjects.nameless:
            warn(f"The URI of the {label} holds no words, so only links to it can match. Give a name as well.")
        for tag in self.scorer.applications.unknown:
            warn(f"No page can match the application {tag!r}. Use one of {', '.join(KINDS)}, or a program's name.")

    def start(self, spent: Sequence[float] = (), judge: Judge | None = None) -> None:
        """After `prepare`. `spent` is what each interest has had of the budget in earlier runs."""
        self.ranking = Ranking(self.scorer.subjects, trained_judge() if judge is None else judge)
        self.standings = Standings(self.ranking, spent, self._min_score / (self.scorer.top or 1.0))

    def assess(
        self, url: str, depth: int, stored: bytes | None, reading: PageReading, headers: Mapping[str, str]
    ) -> Assessment:
        outline = Outline(reading)
        page = self.scorer.score(url, reading, outline, headers)
        return Assessment(page, self.follow(url, depth, stored, outline, page))

    def follow(self, url: str, depth: int, stored: bytes | None, outline: Outline, page: PageScore) -> dict[str, bytes]:
        """Learn from a scored page, and return evidence about those of its links that tell something new."""
        ranking, atlas = self.ranking, self.ranking.atlas
        ranking.make_room()
        slot = self._slot(url, decode(stored)) or atlas.admit(url)
        sight = atlas.see(slot, depth, outline.blocks, (page.language, page.application))
        telling = ranking.read(sight)
        if self.scorer.languages or self.scorer.applications:  # then it also matters what kind of page a link is on
            telling = {link.url: link for listing in sight.fresh for link in listing.links} | telling
        shares = self.standings.shares
        ranking.learn(sight, outline, page, shares.chooser_of(slot) if shares else None)
        return self._evidence(url, list(telling.values()), sight, outline, page) if telling else {}

    def _evidence(
        self, url: str, links: list[Link], sight: Sight, outline: Outline, page: PageScore
    ) -> dict[str, bytes]:
        ranking, origin = self.ranking, f"{origin_of(url)}/"
        slots, trails = np.array([link.slot for link in links]), ranking.trails
        numbers, source = np.zeros((3, len(links))), max((match.score for match in page.matches.values()), default=0)
        if trails:
            ranking.rank(slots)
            numbers[0] = ranking.promise(slots)
            numbers[1:] = np.max([(trail.clues.near[slots], trail.clues.label[slots]) for trail in trails], axis=0)
        found = {}
        for link, (promise, near, label) in zip(links, numbers.T.tolist(), strict=True):
            is_local, slot = link.url.startswith(origin), link.slot
            found[link.url] = encode(
                Evidence(
                    stamp=self.stamp,
                    text=ranking.atlas.texts[slot] if slot else text_of(link),
                    from_afar=not is_local,
                    language=page.language,
                    hreflang=outline.languages.get(link.url),
                    application=page.application if is_local else None,
                    promise=promise if slot else 0,
                    slot=slot,
                    key=ranking.atlas.keys[slot],
                    near=near,
                    label=label,
                    source=source,
                )
            )
        return found

    def charge(self, url: str, page: PageScore) -> None:
        """Count a page that was just assessed against the budget."""
        if shares := self.standings.shares:
            hits = [trail.interest.in_page(page).score >= ON_TARGET for trail in self.ranking.trails]
            shares.charge(self.ranking.atlas.slots[url], hits)

    def _slot(self, url: str, evidence: Evidence) -> int:
        atlas, slot = self.ranking.atlas, evidence.slot
        if known := atlas.slots.get(url):
            return known
        if not 0 < slot < len(atlas.keys) or atlas.keys[slot] != evidence.key or atlas.fetched[slot]:
            return 0
        atlas.rename(slot, url)
        return slot

    def merge(self, old: bytes | None, new: bytes) -> bytes:
        """`old` itself if the news is not worth saving."""
        if old is None:
            return new
        known, fresh, weight = decode(old), decode(new), self.scorer.languages.weight
        if fresh.stamp != self.stamp:
            return old
        is_outdone = (
            known.stamp == self.stamp and fresh.promise < known.promise and (known.from_afar or fresh.from_afar)
        )
        kept = known if is_outdone else fresh
        kept.language = max(known.language, fresh.language, key=weight)
        kept.hreflang, kept.application = known.hreflang or fresh.hreflang, known.application or fresh.application
        kept.slot, kept.key = fresh.slot, fresh.key
        return encode(kept)

    def priority(self, url: str, depth: int, stored: bytes | None) -> float | None:
        """An estimate of the page's score, as a share of the highest; None if it is excluded or under the minimum."""
        if not depth:
            return 1.0
        evidence = decode(stored)
        factor = prod([factor for _, factor in self.factors.of(url, depth, evidence)])
        if not self.ranking.trails:
            slot, promise = 0, 0.9 + 0.1 / (1 + depth)
        elif slot := self._slot(url, evidence):
            promise = self.ranking.promise_of(slot)
            if evidence.from_afar and evidence.stamp == self.stamp and evidence.key != self.ranking.atlas.keys[slot]:
                promise = max(promise, evidence.promise)
        else:
            promise = self._stored_promise(url, depth, evidence)
        priority = self.standings.tell(slot, promise, factor)
        return priority if factor and promise * factor * self.scorer.top >= self._min_score else None

    def _stored_promise(self, url: str, depth: int, evidence: Evidence) -> float:
        if evidence.stamp == self.stamp and evidence.promise > 0:
            return evidence.promise
        subjects, (anchor, _, context) = self.scorer.subjects, evidence.text.partition("\n")
        if "%" not in url and not subjects.could_match(
            f"{evidence.text} {url}"
        ):  # as for most after a change of subject
            return first_guess(0, 0, 0, is_index(anchor), depth)
        match = subjects.of_words
        return first_guess(match(anchor), match(context), match(address_words(url)), is_index(anchor), depth)

    def skip_reason(self, url: str, depth: int, stored: bytes | None) -> Reason:
        for reason, factor in self.factors.of(url, depth, decode(stored)):
            if not factor:
                return Why.ZERO_WEIGHT(reason)
        return Why.LOW_SCORE(f"{self._min_score:g}")

    def outdated(self) -> list[str]:
        """Queued URLs whose priority has moved with what was learnt."""
        pages = self.ranking.review()
        return self.standings.outdated(pages) if pages else []
