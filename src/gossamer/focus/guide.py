"""Steers a crawl by its spec: scores each page, learns from it, and ranks the links."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from zlib import crc32

import msgspec

from gossamer.focus.evidence import Evidence, absorb, decode, encode
from gossamer.focus.experience import Experience
from gossamer.focus.links import LinkReader
from gossamer.focus.outline import Outline
from gossamer.focus.promise import BY_MEANING, BY_WORDS, Signs, exploration, promise, signs_of
from gossamer.focus.scoring import PageScore, Scorer
from gossamer.frontier.roles import FILE, role_of
from gossamer.page.applications import KINDS, Application, kinds_in_url
from gossamer.page.documents.kinds import named_type
from gossamer.reasons import Reason, Why
from gossamer.spec.model import CrawlSpec
from gossamer.web.html import PageReading

ON_TARGET = 0.4  # of the highest score that the weights allow
_HARVEST_PAGES = 100
_FADING = 0.6  # of a path's promise, with each page on it
_LOOKS_AT_FIRST, _LOOKS_PER_PAGE = 5000, 15


class Assessment(NamedTuple):
    page: PageScore
    evidence: dict[str, bytes]


class Guide:
    def __init__(self, spec: CrawlSpec) -> None:
        self.scorer, self.experience = Scorer(spec), Experience()
        self.stamp = crc32(
            msgspec.json.encode((spec.online_analysis_config, spec.html_crawl_spec.language_preferences))
        )
        self.recent: deque[bool] = deque(maxlen=_HARVEST_PAGES)
        self._links = LinkReader(self.scorer, self.experience, self.stamp)
        self._min_score = spec.crawl_settings.min_score or 0.0
        self._reads_documents = spec.crawl_settings.documents
        self._looks = _LOOKS_AT_FIRST
        self._blanks: dict[tuple[int, bool, bool], float] = {}
        self.weights = BY_WORDS

    def prepare(self, warn: Callable[[str], None], *, download: bool = False) -> None:
        """Load the model, if there is one, and say what in the spec can have no effect."""
        self.scorer.subjects.load_model(warn, download=download)
        self.weights = BY_MEANING if self.scorer.subjects.meaning else BY_WORDS
        for label in self.scorer.subjects.nameless:
            warn(f"The URI of the {label} holds no words, so only links to it can match. Give a name as well.")
        for tag in self.scorer.applications.unknown:
            warn(f"No page can match the application {tag!r}. Use one of {', '.join(KINDS)}, or a program's name.")

    def assess(self, url: str, stored: bytes | None, reading: PageReading, headers: Mapping[str, str]) -> Assessment:
        outline = Outline(reading)
        page = self.scorer.score(url, reading, outline, headers)
        known = self.current(stored)
        self.experience.learn(url, known, page.subject)
        self._looks = min(self._looks + _LOOKS_PER_PAGE, _LOOKS_AT_FIRST)
        lineage = max(known.anchor, known.near, 0.7 * known.context, _FADING * known.source, _FADING * known.lineage)
        links = self._links.evidence(url, outline, page, lineage)
        return Assessment(page, {target: encode(evidence) for target, evidence in links.items()})

    def recall(self, url: str, parts: Mapping[str, float]) -> None:
        """Take up the score of a page from an earlier run."""
        subject = parts.get("subject", 1.0) / (self.scorer.subjects.top_weight or 1.0)
        self.experience.learn(url, Evidence(), min(subject, 1.0))

    def count(self, page: PageScore) -> None:
        self.recent.append(page.score >= ON_TARGET * self.scorer.top > 0)

    def merge(self, old: bytes | None, new: bytes) -> bytes:
        """`old` itself if the news is not worth saving."""
        if old is None:
            return new
        known, fresh = decode(old), decode(new)
        if fresh.stamp != self.stamp:
            return old
        if known.stamp != self.stamp:
            known = self._restate(known)
        changed = absorb(known, fresh)
        weight = self.scorer.languages.weight
        if fresh.language != known.language and weight(fresh.language) > weight(known.language):
            known.language, changed = fresh.language, True
        return encode(known) if changed else old

    def current(self, stored: bytes | None) -> Evidence:
        """The evidence as it bears on this spec."""
        evidence = decode(stored) if stored else Evidence()
        return evidence if evidence.stamp == self.stamp else self._restate(evidence)

    def _restate(self, old: Evidence) -> Evidence:
        """Keep what an earlier spec's evidence says of the link itself, and drop what it says of the old subject."""
        anchor, _, context = old.text.partition("\n")
        match = self.scorer.subjects.of_words
        return Evidence(
            self.stamp,
            old.text,
            match(anchor),
            match(context),
            index=old.index,
            menu=old.menu,
            language=old.language,
            hreflang=old.hreflang,
            application=old.application,
        )

    def signs(self, url: str, evidence: Evidence) -> Signs:
        return signs_of(url, evidence, self.scorer.subjects.of_address(url), self.experience)

    def priority(self, url: str, depth: int, stored: bytes | None) -> float | None:
        """An estimate of the page's score, as a share of the highest; None if it is excluded or under the minimum."""
        if not depth:
            return 1.0
        evidence, subjects = decode(stored) if stored else Evidence(), self.scorer.subjects
        if not subjects.top_weight:
            priority = 0.9 + 0.1 / (1 + depth)
        elif evidence.stamp == self.stamp:
            priority = self._promise(url, depth, evidence)
        elif "%" in url or subjects.could_match(f"{evidence.text} {url}"):
            priority = self._promise(url, depth, self._restate(evidence))
        else:  # as for most of the queue after a change of subject
            priority = self._blank_promise(depth, evidence.index, evidence.menu)
        for _, factor in self.factors(url, depth, evidence):
            priority *= factor
        return priority if priority and (not self._min_score or priority * self.scorer.top >= self._min_score) else None

    def _promise(self, url: str, depth: int, evidence: Evidence) -> float:
        chance = promise(self.signs(url, evidence), self.weights)
        return chance + (1 - chance) * exploration(depth, evidence, self.experience.appeal(evidence))

    def _blank_promise(self, depth: int, index: bool, menu: bool) -> float:
        key = min(depth, 100), index, menu
        if key not in self._blanks:
            self._blanks[key] = self._promise("", key[0], Evidence(index=index, menu=menu))
        return self._blanks[key]

    def factors(self, url: str, depth: int, evidence: Evidence) -> Iterator[tuple[str, float]]:
        """What scales a link's promise, with the reasons."""
        scorer, application = self.scorer, evidence.application and Application(*evidence.application)
        if scorer.languages:
            yield self._language_factor(url, depth, evidence)
        if scorer.patterns:
            pattern, weight = scorer.patterns.match(url)
            yield f"matches {pattern}" if pattern else "matches no pattern", weight and weight / scorer.patterns.top
        if scorer.applications:
            yield self._application_factor(url, application)
        role = role_of(url, application.kind if application else None)
        if role and not (role is FILE and self._reads_documents and named_type(url, "")):
            yield role.name, role.worth

    def _language_factor(self, url: str, depth: int, evidence: Evidence) -> tuple[str, float]:
        languages = self.scorer.languages
        top, source = languages.top or 1.0, languages.weight(evidence.language)
        if evidence.hreflang and evidence.hreflang != "x-default":
            return f"hreflang {evidence.hreflang}", languages.weight(evidence.hreflang) / top
        if named := languages.in_url(url):
            # A folder such as /it/ may mean something else, so alone it excludes nothing.
            return f"the URL names the language {named}", (0.99 * languages.weight(named) + 0.01 * source) / top
        # A seed may be a portal in another language than the pages behind it.
        weight = source or (0.01 * top if depth == 1 else 0.0)
        return f"linked from a page in the language {evidence.language or 'unknown'}", 0.9 * weight / top

    def _application_factor(self, url: str, application: Application | None) -> tuple[str, float]:
        weights = self.scorer.applications
        top, (_, weight) = weights.top or 1.0, weights.match(application)
        for kind in kinds_in_url(url):
            return f"the URL suggests a {kind} site", (0.9 * weights.match(Application(kind))[1] + 0.1 * weight) / top
        if application:
            return f"part of a {application.kind} site", weight / top
        return "a site of unknown kind", (top + weight) / 2 / top

    def skip_reason(self, url: str, depth: int, stored: bytes | None) -> Reason:
        for reason, factor in self.factors(url, depth, self.current(stored)):
            if not factor:
                return Why.ZERO_WEIGHT(reason)
        return Why.LOW_SCORE(f"{self._min_score:g}")

    def outdated(self) -> Iterator[str]:
        """Queued URLs whose priority has moved with what was learnt. Each page pays for a few."""
        for members in self.experience.outdated(self._looks):
            self._looks -= len(members)
            yield from members

    @property
    def harvest(self) -> float | None:
        """The share of the latest pages that were on target."""
        return sum(self.recent) / len(self.recent) if self.recent else None
