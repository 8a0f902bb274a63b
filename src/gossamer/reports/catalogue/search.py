"""Full-text search."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Literal

from gossamer.errors import UsageError
from gossamer.focus.model_files import chosen_model
from gossamer.output.rows import write_rows
from gossamer.page.text.language import known_language
from gossamer.reports.base import Report, Row, Window, argument, option
from gossamer.reports.catalogue.hosts import host_filter
from gossamer.reports.text.index import GAP, open_index
from gossamer.reports.text.marking import REACH, best_match, spans_of
from gossamer.reports.text.queries import parse_query, question_query
from gossamer.reports.text.rows import CHUNK_COLUMNS
from gossamer.reports.text.store import ANY, MATCH_END, MATCH_START

_MATCH = re.compile(f"{MATCH_START}([^{MATCH_END}]*){MATCH_END}")
_LEAD = 60  # characters before the first match
_SNIPPET = _LEAD + REACH
_LARGEST = 2**62


class Search(Report):
    """The pages that hold every word of QUERY, best first.

    A query may have "a phrase", a prefix*, this OR that, and -unwanted; anything else is plain text.
    Function words such as "not" count in the ranking, but are required only in quotes.
    Put -- before a query that starts with a dash.

    With --passages, QUERY is a question in plain words, and the answers are chunks as in `corpus --chunks`.
    """

    query: str = argument("What to look for.", "QUERY...", parse=" ".join, served="q")
    limit: int | None = option(20, "Default: 20.", "N", flags="--top --limit", served=False)
    offset: int = option(0, "Skip this many results.", "N", served=False)
    language: str | None = option(None, "Only pages mostly in this language.", "CODE")
    host: str | None = option(None, "Only this host's pages.", "HOST")
    passages: bool = option(False, "The best chunks: by words, and with the semantic extra by meaning too.")
    ranking: Literal["auto", "words", "meaning"] = option("auto", "Of passages. words needs no model.")

    columns, table = ("url", "title", "snippet", "score", "truncated"), ("url", "title", "snippet")
    needs, downloads, window_size, partial_as = ("index",), (), 20, "search"
    for_a_model = """Find the passages of a crawl that best answer `query`, a question or a few words. Each has its
    Markdown, its headings and a URL to cite. With `passages` false it lists the pages that hold every word instead,
    and takes "a phrase", a prefix*, this OR that, and -unwanted."""
    model_defaults = MappingProxyType({"passages": True, "limit": 8})

    @classmethod
    def steps_for(cls, options: Mapping[str, Any]) -> Sequence[str]:
        """Words are indexed in seconds, while a model may read for minutes."""
        if not options.get("passages"):
            return ()
        if options.get("ranking") == "words" or not chosen_model(is_english=True):
            return ["passages"]
        return ["meaning"] if options.get("ranking") == "meaning" else ["passages", "meaning"]

    def __post_init__(self) -> None:
        super().__post_init__()
        self._notes: list[str] = []
        if self.ranking != "auto" and not self.passages:
            raise UsageError("--ranking chooses how passages are ranked. Add --passages.")

    def write(self, format_: str | None, output: str | None) -> None:
        columns = (*CHUNK_COLUMNS, "score", "ranking") if self.passages else self.columns
        write_rows(self, columns, format_, output, self.table)

    def notes(self) -> list[str]:
        return [*self._notes, *super().notes()]

    def rows(self) -> list[Row]:
        limit, offset = _LARGEST if self.limit is None else min(self.limit, _LARGEST), min(self.offset, _LARGEST)
        return (self._passages if self.passages else self._pages)(self._scope(), limit, offset)

    def _scope(self) -> tuple[str, str]:
        return host_filter(self.host and self.host.strip()), known_language(self.language) if self.language else ANY

    def _total(self) -> int | None:
        """Every passage matches a question more or less."""
        if self.passages:
            return None
        query = parse_query(self.query).shown
        return open_index(self.analyser).count(query, *self._scope()) if query else 0

    def _pages(self, scope: tuple[str, str], limit: int, offset: int) -> list[Row]:
        index, query, rows = open_index(self.analyser), parse_query(self.query), []
        with index.snapshot():
            for page_id, score in index.best(query.ranked, *scope, limit, offset) if query.ranked else ():
                url, title, text = index.highlighted(query.shown, page_id)
                snippet, matches = _snippet(text.replace(GAP, ""))
                found = {"url": url, "title": title.replace(GAP, "") or None, "snippet": snippet}
                rows.append(
                    {**found, "score": float(f"{score:.4g}"), "matches": matches, "truncated": self._is_cut(url)}
                )
        if not rows:
            self.summary = "No page matches. Try fewer words, OR between them, a prefix*, or --passages."
        elif query.optional:
            self.summary = f"Counted in the ranking, but required only in quotes: {', '.join(query.optional)}."
        return rows

    def _passages(self, scope: tuple[str, str], limit: int, offset: int) -> list[Row]:
        from gossamer.reports.passages.index import open_passages
        from gossamer.reports.passages.ranking import Ranking

        index, rows = open_passages(self.analyser), []
        ranking, expression = Ranking(self.analyser, index, self.ranking), question_query(self.query)
        with index.snapshot():
            for key, score in ranking.best(self.query, expression, scope)[offset:][:limit] if expression else ():
                row, text = index.highlighted(expression, index.copy_of(key, scope))
                snippet, matches = _snippet(text.replace(GAP, ""))
                found = {"score": float(f"{score:.4g}"), "ranking": ranking.name}
                rows.append({**row, **found, "snippet": snippet, "matches": matches})
        self._notes, self.summary = ranking.notes, ranking.account if rows else "No passage matches. Try other words."
        return rows

    def _is_cut(self, url: str) -> bool:
        entry = self.reader.find(url)
        return bool(entry and entry.capture and entry.capture.truncated)

    def window(self, offset: int, limit: int) -> Window:
        part = replace(self, offset=offset, limit=limit + 1)
        window = Window.starting(part, offset, limit, self._total())
        self._notes, self.summary = part._notes, part.summary
        return window


def _snippet(marked: str) -> tuple[str, list[tuple[int, int]]]:
    """The stretch of the text with the most different matches."""
    pieces = _MATCH.split(marked.translate({9: " ", 10: " "}) if marked.isascii() else re.sub("[\t\n]", " ", marked))
    text, spans = "".join(pieces), spans_of(pieces)
    first = spans[best_match(text, spans)][0] if spans else 0
    start = 0 if first <= _LEAD else text.find(" ", first - _LEAD, first) + 1 or first - _LEAD
    end = min(len(text), start + _SNIPPET)
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), 0) or end
    lead = "…" if start else ""
    shift = len(lead) - start
    inside = [(left + shift, min(right, end) + shift) for left, right in spans if start <= left < end]
    return lead + text[start:end] + ("…" if end < len(text) else ""), inside
