"""A link's priority, for people."""

from functools import lru_cache

from gossamer.focus.atlas import is_index
from gossamer.focus.evidence import decode
from gossamer.focus.guide import Guide
from gossamer.focus.subjects import address_words
from gossamer.spec.model import CrawlSpec

_TELLING = 0.2


def explain_link(spec: CrawlSpec, url: str, evidence: bytes | None) -> str:
    """One line on why a queued URL has its priority."""
    if not spec.has_preferences:
        return "no preferences: nearest to a seed first"
    if url in spec.html_crawl_spec.seed_urls:
        return "a seed"
    guide, known = _guide(spec), decode(evidence)
    match, (anchor, _, context) = guide.scorer.subjects.of_words, known.text.partition("\n")
    signs = [
        (match(anchor), f"the link “{anchor}” names the subject"),
        (match(context), "the words around the link fit the subject"),
        (match(address_words(url)), "the URL names the subject"),
        (_TELLING * is_index(anchor), "it looks like an index"),
    ]
    if known.stamp == guide.stamp:
        signs += [
            (known.near * (match(anchor) < _TELLING), f"the link “{anchor}” is near the subject in meaning"),
            (known.label, "it is listed under a heading on the subject"),
            (known.source, f"linked from a page that scores {known.source:.2f} on the subject"),
        ]
    reasons = []
    if guide.scorer.subjects.top_weight:
        reasons = [text for strength, text in sorted(signs, reverse=True) if strength >= _TELLING][:3]
        reasons = reasons or ["no sign of the subject in its link; it ranks by the pages and lists around it"]
    reasons += [f"{reason} (×{factor:.2g})" for reason, factor in guide.factors.of(url, 1, known)]
    return "; ".join(reasons) or "no preference bears on it"


@lru_cache(maxsize=4)
def _guide(spec: CrawlSpec) -> Guide:
    return Guide(spec)
