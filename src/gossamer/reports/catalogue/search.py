"""Full-text search."""

import re
from dataclasses import replace
from typing import NamedTuple

from gossamer.page.blocks import tidy
from gossamer.page.text.language import known_language
from gossamer.page.words import split_words, stop_words
from gossamer.reports.base import Report, Row, Window, argument, option
from gossamer.reports.catalogue.hosts import host_filter
from gossamer.reports.text.index import GAP, open_index, spaced
from gossamer.reports.text.store import ANY, MATCH_END, MATCH_START

_TERM = re.compile(r'(-?)(?:["“„]([^"“”]*)["“”]|(\S+))')
_MATCH = re.compile(f"{MATCH_START}([^{MATCH_END}]*){MATCH_END}")
_MAX_QUERY = 1000  # characters
_MAX_TERMS = 32
_MIN_PREFIX = 2
_SNIPPET = 220  # characters
_LEAD = 60  # characters before the first match
_CANDIDATES = 300  # matches that may start a snippet
_LARGEST = 2**62


class _Term(NamedTuple):
    phrase: str  # in FTS5's syntax
    excluded: bool
    common: bool


class Search(Report):
    """The pages that hold every word of QUERY, best first.

    A query may have "a phrase", a prefix*, this OR that, and -unwanted; anything else is plain text.
    Put -- before a query that starts with a dash.
    """

    query: str = argument("In each row, `matches` has its places in `snippet`.", "QUERY...", parse=" ".join, served="q")
    limit: int | None = option(20, "Default: 20.", "N", flags="--top --limit", served=False)
    offset: int = option(0, "Skip this many results.", "N", served=False)
    language: str | None = option(None, "Only pages mostly in this language.", "CODE")
    host: str | None = option(None, "Only this host's pages.", "HOST")

    columns, table = ("url", "title", "snippet", "score", "truncated"), ("url", "title", "snippet")
    needs, downloads, window_size, partial_as = ("index",), (), 20, "search"

    def rows(self) -> list[Row]:
        scope = host_filter(self.host and self.host.strip()), known_language(self.language) if self.language else ANY
        index, expression, rows = open_index(self.analyser), _expression(self.query), []
        with index.snapshot():
            window = _LARGEST if self.limit is None else min(self.limit, _LARGEST), min(self.offset, _LARGEST)
            for page_id, score in index.best(expression, *scope, *window) if expression else ():
                url, title, text = index.highlighted(expression, page_id)
                snippet, matches = _snippet(text.replace(GAP, ""))
                found = {"url": url, "title": title.replace(GAP, "") or None, "snippet": snippet}
                rows.append(
                    {**found, "score": float(f"{score:.4g}"), "matches": matches, "truncated": self._is_cut(url)}
                )
        self.summary = None if rows else "No page matches. Try fewer words, OR between them, or a prefix*."
        return rows

    def _is_cut(self, url: str) -> bool:
        entry = self.reader.find(url)
        return bool(entry and entry.capture and entry.capture.truncated)

    def window(self, offset: int, limit: int) -> Window:
        return Window.starting(replace(self, offset=offset, limit=limit + 1), offset, limit)


def _expression(query: str) -> str:
    """Words, "phrases", prefix*, -exclusions and OR. Anything else is just text, and never reaches FTS5 as syntax."""
    groups: list[list[_Term]] = []  # a page must match one term of each
    excluded: list[str] = []
    alternative = False
    text = tidy(query[:_MAX_QUERY].encode(errors="replace").decode())
    for minus, quoted, bare in _TERM.findall(text)[:_MAX_TERMS]:
        if bare == "OR" and groups and not alternative:
            alternative = True
        elif term := _term(minus, quoted, bare):
            if term.excluded:
                excluded.append(term.phrase)
            elif alternative:
                groups[-1].append(term)
            else:
                groups.append([term])
            alternative = False
    # "how do I vacuum" asks about vacuuming, and a page need not say "I".
    telling = [group for group in groups if not all(term.common for term in group)] or groups
    wanted = " AND ".join(dict.fromkeys(f"({' OR '.join(term.phrase for term in group)})" for group in telling))
    if wanted and excluded:
        return f"({wanted}) NOT ({' OR '.join(excluded)})"
    return wanted or " AND ".join(excluded)  # "-v" alone can only be a search for that option


def _term(minus: str, quoted: str, bare: str) -> _Term | None:
    text = quoted or bare
    if not (found := split_words(text)):
        return None
    star = "*" if bare.endswith("*") and len(found[-1]) >= _MIN_PREFIX else ""
    phrase = spaced(text).replace('"', " ")
    return _Term(f'"{phrase}"{star}', bool(minus) and not bare.startswith("-"), bare.lower() in stop_words("en"))


def _snippet(marked: str) -> tuple[str, list[tuple[int, int]]]:
    """The stretch of the text with the most different matches."""
    pieces = _MATCH.split(marked.translate({9: " ", 10: " "}) if marked.isascii() else re.sub("[\t\n]", " ", marked))
    text, spans, place = "".join(pieces), [], 0
    for before, match in zip(pieces[::2], pieces[1::2], strict=False):
        spans.append((place + len(before), place := place + len(before) + len(match)))

    def variety(number: int) -> int:
        reach = spans[number][0] + _SNIPPET - _LEAD
        return len({text[start:end].lower()[:5] for start, end in spans[number : number + 12] if end <= reach})

    first = spans[max(range(min(len(spans), _CANDIDATES)), key=variety)][0] if spans else 0
    start = 0 if first <= _LEAD else text.find(" ", first - _LEAD, first) + 1 or first - _LEAD
    end = min(len(text), start + _SNIPPET)
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), 0) or end
    lead = "…" if start else ""
    shift = len(lead) - start
    inside = [(left + shift, min(right, end) + shift) for left, right in spans if start <= left < end]
    return lead + text[start:end] + ("…" if end < len(text) else ""), inside
