"""Turns the links of a scored page into evidence about their targets."""

import re
from zlib import crc32

from gossamer.focus.evidence import Evidence, Listing, absorb, record
from gossamer.focus.experience import Experience
from gossamer.focus.outline import Block, Outline, Surroundings, anchor_text
from gossamer.focus.recent import Recent
from gossamer.focus.scoring import PageScore, Scorer
from gossamer.web.urls import origin_of

_INDEX = re.compile(
    r"(?:\w+ ){0,2}(?:index|contents|site ?map|categories|topics|archives?|a-z|tree|inhalt|sommaire|índice)$"
    r"|(?:all|browse|list of) \w"
)
_NEWS = 0.3  # how much better a page must be for a block that it repeats to be read again
_KEPT_TEXT = 140


class LinkReader:
    def __init__(self, scorer: Scorer, experience: Experience, stamp: int) -> None:
        self._subjects, self._experience, self._stamp = scorer.subjects, experience, stamp
        self._top = scorer.top or 1.0
        self._read: Recent[int, float] = Recent(40_000)

    def evidence(self, url: str, outline: Outline, page: PageScore, lineage: float) -> dict[str, Evidence]:
        """Menus repeat on every page and say nothing new, so a block counts once. Fetched links do not count."""
        fresh = [(block, listing) for block in outline.blocks if (listing := self._listing(block, page))]
        around = Surroundings()
        texts = [self._texts(block, around) for block, _ in fresh]
        subjects, meaning, match = self._subjects, self._subjects.meaning, self._subjects.of_words
        if meaning:
            meaning.study(pair[side] for side in (0, 1) for said in texts for pair in said.values())
        found: dict[str, Evidence] = {}
        origin = f"{origin_of(url)}/"
        for (block, listing), said in zip(fresh, texts, strict=True):
            menu = block.is_furniture
            label, listings = match(around.label(block, menu)), [listing]
            for target, (anchor, context) in said.items():
                evidence = Evidence(
                    stamp=self._stamp,
                    text=f"{anchor}\n{context}"[:_KEPT_TEXT],
                    anchor=max(match(anchor), subjects.of_uri(target)),
                    context=match(context),
                    label=label,
                    near=meaning.of_words(anchor) if meaning else 0,
                    near_context=meaning.of_words(context) if meaning else 0,
                    mentions=1,
                    first=page.subject,
                    sources=page.subject,
                    lineage=lineage,
                    index=len(anchor) < 30 and _INDEX.match(anchor.lower()) is not None,
                    menu=menu,
                    place=len(found),
                    listings=listings,
                    language=page.language,
                    hreflang=outline.languages.get(target),
                    application=page.application if target.startswith(origin) else None,
                )
                if (earlier := found.setdefault(target, evidence)) is not evidence:
                    evidence.mentions = evidence.sources = 0
                    absorb(earlier, evidence)
        return found

    def _texts(self, block: Block, around: Surroundings) -> dict[str, tuple[str, str]]:
        young, old = self._experience.pages.young, self._experience.pages.old
        return {
            target: (anchor_text(links), around.context(links[0]))
            for target, links in block.links.items()
            if target not in young and target not in old
        }

    def _listing(self, block: Block, page: PageScore) -> Listing | None:
        listing = self._experience.count_block(crc32(" ".join(block.links).encode()), block.links)
        if listing is None:
            return None
        worth = max(page.subject, record(listing.fetched, listing.total)) + page.score / self._top
        before = self._read.get(listing.block)
        if before is not None and worth < before + _NEWS:
            return None
        self._read.put(listing.block, worth)
        return listing
