"""The extra columns of `pages --facts`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gossamer.offline.analyser import Analyser
from gossamer.page.facts import FACTS, IMAGE_TYPES
from gossamer.page.places import REFERENCES
from gossamer.web.urls import host_of

FACT_FIELDS = (
    *("size_kb", "response_ms", "words", "links", "internal_links", "external_links", "images"),
    *(f"{name}_images" for name in IMAGE_TYPES),
    *("description", "h1", "canonical", "indexable"),
)
FACTS_IN_A_TABLE = ("url", "size_kb", "words", "links", "images", "jpeg_images", "response_ms", "indexable")


def rows_with_facts(analyser: Analyser, rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each row with the facts about its `url`. They are empty for a URL that is not a page."""
    analyser.update(FACTS, REFERENCES)
    analyser.check_readable()
    for row in rows:
        yield {**row, **dict.fromkeys(FACT_FIELDS), **facts_of(analyser, row["url"])}


def facts_of(analyser: Analyser, url: str) -> dict[str, Any]:
    entry, facts = analyser.reader.find(url), analyser.result(FACTS, url)
    if entry is None or entry.capture is None or facts is None:
        return {}
    links = {place.url for place in analyser.result(REFERENCES, url) or () if not place.asset and not place.invalid}
    links.discard(url)
    site = host_of(url).removeprefix("www.")
    internal = sum(host_of(link).removeprefix("www.") == site for link in links)
    canonical = facts.canonicals[0].url if facts.canonicals else None
    return {
        "size_kb": round((entry.capture.size or 0) / 1000, 1),
        "response_ms": round(entry.capture.elapsed * 1000),
        "words": facts.words,
        "links": len(links),
        "internal_links": internal,
        "external_links": len(links) - internal,
        "images": sum(facts.images.values()),
        **{f"{name}_images": facts.images.get(name, 0) for name in IMAGE_TYPES},
        "description": facts.description and facts.description.text,
        "h1": facts.h1 and facts.h1.text,
        "canonical": canonical,
        "indexable": not entry.capture.noindex and not facts.forwards and canonical in (None, url),
    }
