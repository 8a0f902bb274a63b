"""Turns the links of a scored page into evidence about their targets."""

import re
from urllib.parse import unquote
from zlib import crc32

from gossamer.focus.evidence import Evidence, Listing
from gossamer.focus.experience import Experience, Recent
from gossamer.focus.outline import Block, Outline, anchor_text, context_text
from gossamer.focus.scoring import PageScore, Scorer
from gossamer.web.urls import origin_of

_HUB = re.compile(
    r"\b(?:index|contents|site ?map|overview|directory|categories|topics|archives?|browse|a-z|all \w+s|tree)\b", re.I
)
_NEWS = 0.15  # how much better a page must be for a block that it repeats to be read again
_KEPT_TEXT = 160


def address_words(url: str) -> str:
    return unquote(url[url.find("/", 8) :][-200:])


class LinkReader:
    def __init__(self, scorer: Scorer, experience: Experience, stamp: int) -> None:
        self._scorer, self._subjects, self._experience, self._stamp = scorer, scorer.subjects, experience, stamp
        self._read: Recent[int, float] = Recent(40_000)

    def evidence(self, url: str, outline: Outline, page: PageScore, lineage: float) -> list[tuple[str, Evidence]]:
        """Menus repeat on every page and say nothing new, so a block counts once; fetched links do not count."""
        fresh = [(block, listing) for block in outline.blocks if (listing := self._listing(block, page))]
        scores = self._experience.scores
        texts = [
            {
                target: (anchor_text(links), context_text(links[0]))
                for target, links in block.links.items()
                if target not in scores.young and target not in scores.old
            }
            for block, _ in fresh
        ]
        meaning, match = self._subjects.meaning, self._subjects.of_words
        if meaning:
            meaning.study(pair[side] for side in (0, 1) for said in texts for pair in said.values())
        found, origin = [], f"{origin_of(url)}/"
        for (block, listing), said in zip(fresh, texts, strict=True):
            if not said:
                continue
            label, content, listings = match(block.label), not block.is_furniture, [listing]
            votes = page.subject / len(block.links) ** 0.5
            for target, (anchor, context) in said.items():
                evidence = Evidence(
                    self._stamp,
                    f"{anchor}\n{context}"[:_KEPT_TEXT],
                    max(match(anchor), self._subjects.of_uri(target)),
                    match(context),
                    label,
                    meaning.of_words(anchor) if meaning else 0.0,
                    meaning.of_words(context) if meaning else 0.0,
                    match(address_words(target)),
                    page.subject,
                    votes,
                    lineage,
                    float(len(anchor) < 40 and _HUB.search(anchor) is not None),
                    content,
                    listings,
                    page.language,
                    outline.languages.get(target),
                    page.application if target.startswith(origin) else None,
                )
                found.append((target, evidence))
        return found

    def _listing(self, block: Block, page: PageScore) -> Listing | None:
        key = crc32(" ".join(block.links).encode())
        listing = Listing(key, page.subject, *self._experience.tally(block.links))
        if listing.fetched == len(block.links):
            return None
        self._experience.recount(listing)
        worth, before = max(page.subject, listing.outlook) + page.score, self._read.get(key)
        if before is not None and worth < before + 2 * _NEWS:
            return None
        self._read.put(key, worth)
        return listing
