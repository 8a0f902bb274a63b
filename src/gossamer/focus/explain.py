"""A link's priority, for people."""

from functools import lru_cache

from gossamer.focus.guide import Guide
from gossamer.spec.model import CrawlSpec

_TELLING = 0.2


def explain_link(spec: CrawlSpec, url: str, evidence: bytes | None) -> str:
    """One line on why a queued URL has its priority."""
    if not spec.has_preferences:
        return "no preferences: nearest to a seed first"
    if url in spec.html_crawl_spec.seed_urls:
        return "a seed"
    guide = _guide(spec)
    known = guide.current(evidence)
    anchor = known.text.partition("\n")[0]
    siblings = max((listing.total / listing.fetched for listing in known.listings if listing.fetched), default=0.0)
    signs = [
        (known.anchor, f"the link “{anchor}” names the subject"),
        (known.near * (known.anchor < _TELLING), f"the link “{anchor}” is near the subject in meaning"),
        (max(known.context, known.near_context), "the words around the link fit the subject"),
        (known.label, "it is listed under a heading on the subject"),
        (guide.scorer.subjects.of_address(url), "the URL names the subject"),
        (known.source, f"linked from pages that score {known.source:.2f} on the subject"),
        (siblings, f"pages listed beside it scored {siblings:.2f}"),
        (_TELLING * known.index, "it looks like an index"),
    ]
    reasons = []
    if guide.scorer.subjects.top_weight:
        reasons = [text for strength, text in sorted(signs, reverse=True) if strength >= _TELLING][:3]
        reasons = reasons or ["no sign of the subject yet"]
    reasons += [f"{reason} (×{factor:.2g})" for reason, factor in guide.factors(url, 1, known)]
    return "; ".join(reasons) or "no preference bears on it"


@lru_cache(maxsize=4)
def _guide(spec: CrawlSpec) -> Guide:
    return Guide(spec)
