"""Keeping identifiers true: within a crawl, one identifier never names two contents."""

from collections.abc import Sequence

from msgspec.structs import replace

from gossamer.spec.model import SPEC_PREFIX, CrawlSpec


def reidentified(spec: CrawlSpec) -> CrawlSpec:
    """A spec whose made-up identifier is the hash of other content was edited by hand: it is that one's successor."""
    nameless = replace(spec, crawl_specification_identifier=None)
    if not spec.id.startswith(SPEC_PREFIX) or nameless.id == spec.id:
        return spec.identified()
    return replace(nameless, previous_specification_identifier=spec.id).identified()


def next_version(history: Sequence[CrawlSpec], wanted: CrawlSpec) -> CrawlSpec:
    """The spec to put in force after those in `history`: the last of them, if `wanted` changes nothing."""
    wanted = reidentified(wanted)
    if not history:
        return wanted
    current = history[-1]
    named_by_its_author = not wanted.id.startswith(SPEC_PREFIX)
    follows = wanted.previous_specification_identifier == current.id
    if (named_by_its_author or follows) and all(spec.id != wanted.id for spec in history):
        return wanted
    return current.revised_as(wanted)
