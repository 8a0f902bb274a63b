"""Whether a text really holds a keyword, for services that also give near matches."""

import re

from gossamer.page.folding import FoldedText

_TERM = re.compile(r'-?"[^"]*"|\S+')
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~]+[+#]*")  # C++ and C# are words of their own


def holds_keyword(text: str, keyword: str) -> bool:
    """Every word and "quoted phrase" of it, whole or with a plural s, whatever the case and accents."""
    folded = FoldedText(text)
    return all(_holds(folded, term) for term in _TERM.findall(keyword) if not term.startswith("-"))


def _holds(text: FoldedText, term: str) -> bool:
    words = _WORD.findall(FoldedText(term).lower)
    pattern = r"[\W_]{0,3}".join(map(re.escape, words)) + r"s?(?!\+\+|#(?!\w))"
    return not words or any(all(map(text.is_edge, found.span())) for found in re.finditer(pattern, text.lower))
