"""The kinds of finding, most serious first, and what a user may call them."""

from collections.abc import Iterable

from gossamer.errors import UsageError

KINDS = {
    "broken_link": "Links that lead to an error",
    "broken_asset": "Images, styles and scripts that fail to load",
    "missing_anchor": "Links to a part of a page that is not there",
    "invalid_url": "URLs that cannot be parsed",
    "redirect_loop": "Redirects that never end",
    "soft_404": "Missing pages that answer as if all were well",
    "suspected_spam": "Signs that a page has been tampered with",
    "unverified": "Rate-limited, forbidden or timed out: not known to be broken",
    "redirect_chain": "Links that take two or more redirects",
    "orphan": "Pages in a sitemap that nothing links to",
    "trap": "Links into an endless space of URLs",
    "honeypot": "Hidden links laid for robots",
    "alias": "Pages with the same bytes as another",
    "near_duplicate": "Pages with nearly the same text as another",
    "invalid_html": "Faults in the markup",
    "metadata": "Missing or duplicate titles, descriptions and headings; bad canonical URLs",
}
SHORTHANDS = {
    "any": tuple(KINDS),
    "all": tuple(KINDS),
    "broken": ("broken_link", "broken_asset", "missing_anchor", "invalid_url", "redirect_loop", "soft_404"),
}


def chosen_kinds(names: str | Iterable[str] | None) -> list[str]:
    """The kinds that these names, or lists of them with commas, stand for."""
    chosen: set[str] = set()
    for text in [names] if isinstance(names, str) else names or ():
        for name in text.lower().replace("-", "_").replace(",", " ").split() or [""]:
            if name not in KINDS and name not in SHORTHANDS:
                from difflib import get_close_matches

                close = get_close_matches(name, KINDS, 1)
                hint = f"Did you mean {close[0]}?" if close else f"Use any, broken, or one of: {', '.join(KINDS)}."
                raise UsageError(f"{name!r} is not a kind of finding. {hint}")
            chosen.update(SHORTHANDS.get(name, (name,)))
    return [kind for kind in KINDS if kind in chosen]
