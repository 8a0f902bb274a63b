"""Seed lists and whitelists, however they were saved: plain lines, a spreadsheet's CSV, or JSON."""

import json
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from gossamer.logins import value_without_password
from gossamer.spec.tables import SEPARATORS, SPACES, Splittings, lines_of, read_table
from gossamer.spec.text import decode
from gossamer.web.domains import domain_name
from gossamer.web.routes import typed_page_url
from gossamer.web.urls import InvalidUrl

_Row = tuple[str, list[str]]  # where it stands, and its cells

_QUOTES = {'"': '"', "'": "'", "<": ">", "“": "”", "‘": "’", "„": "“", "«": "»", "`": "`"}
_CELL_BOUNDARY = re.compile(r'^(?:https?://)?[^/]*[;,|]|/[;,|]|[;,|](?:["\s]|https?://)|"[;,|]|\s|\.html?[,|]', re.I)
_BULLET = re.compile(r"(?:[-*•]|[0-9]+[.)])\s+")
_FILE_NAME = re.compile(r"[^/]+\.(?:pdf|docx?|xlsx?|pptx?|html?|php|aspx?|txt|xml|csv|jpe?g|png|gif)", re.IGNORECASE)
_URL_START = re.compile(r"https?://", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:(?:seed|start|page|site|web|full|allowed)[ _-]?)?"
    r"(?:(ur[li]|link|href|address|loc)|seed|domain|host|site|website|homepage|whitelist)(?:e?s|[ _-]?names?)?:?",
    re.IGNORECASE,
)
_NOT_TEXT = {b"PK\x03\x04": "a workbook or a zip file", b"\xd0\xcf\x11\xe0": "a workbook", b"\x1f\x8b": "compressed"}


class Listing(NamedTuple):
    entries: list[str]  # distinct, in order
    problems: list[str]  # one for each line that could not be used


def read_seeds(data: bytes) -> Listing:
    return _read(data, typed_page_url)


def read_domains(data: bytes) -> Listing:
    return _read(data, domain_name)


def addresses_in(line: str) -> list[str]:
    """Those typed on one line. A word that is no address stays with the one before it, as in `my file.pdf`."""
    found: list[str] = []
    for word in (part.rstrip(",;") for each in line.split() for part in _parts(each)):
        is_file_name = _FILE_NAME.fullmatch(word) and found and re.search(r"[^/]/[^/]+$", found[-1])
        if found and word and (is_file_name or not _rank(word if "://" in word else word.partition("/")[0])):
            found[-1] += f" {word}"
        elif word:
            found.append(word)
    return found


def _parts(word: str) -> list[str]:
    """A comma may belong to a path or a query, but not to a host."""
    if "@" in word:  # a login may hold one too
        return [word]
    words = [word] if "?" in word else re.split(r"[,;](?=https?://)", word)
    pieces = (re.fullmatch(r"((?:\w+://)?[^/?#]*)(.*)", each, re.DOTALL) for each in words)
    return [part for each in pieces if each for part in (re.sub("[,;]", " ", each[1]) + each[2]).split()]


def _read(data: bytes, convert: Callable[[str], str]) -> Listing:
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            return Listing([], [f"line 1: the file is {kind}; save it as plain text or CSV"])
    lines = lines_of(decode(data, errors="replace"))
    rows = _json_rows("\n".join(lines))
    if rows is None:
        rows = _text_rows(lines)
    column, first = _url_column(rows)
    entries: dict[str, None] = {}
    problems = []
    for index, (place, cells) in enumerate(rows):
        # Above a header row stand titles, and a title can look like a domain name.
        if index < first and not any(_URL_START.match(cell) for cell in cells):
            continue
        for cell in _candidates(cells, column):
            try:
                if "\ufffd" in cell:
                    raise InvalidUrl("a letter cannot be read; save the file as UTF-8")
                entries[convert(cell)] = None
            except InvalidUrl as error:
                if not _HEADING.fullmatch(cell):
                    problems.append(
                        f"{place}: {_shown(cell, cells)}: {error}" if cell else f"{place}: no URL in this row"
                    )
    if len(rows) > 1 and any(all(mark in row[1][0] and len(row[1]) == 1 for row in rows) for mark in ",;"):
        problems.append(f"{rows[0][0]}: every line was read as one URL; if this is a table, head its column 'url'")
    return Listing(list(entries), problems)


def _shown(cell: str, cells: list[str]) -> str:
    """A password with a separator in it is spread over several cells."""
    if ":" in cell or "@" in cell:
        row = ",".join(cells[:50])
        cell = hidden if (hidden := value_without_password(row)) != row else value_without_password(cell)
    return repr(cell[:200])


def _candidates(cells: list[str], column: int | None) -> list[str]:
    if column is not None and column < len(cells) and _rank(cells[column]):
        return [cells[column]]
    best = max(map(_rank, cells))
    if column is None or best == 2:  # a list with several URLs to the line, or a row that has slipped
        return [cell for cell in cells if cell and _rank(cell) == best]
    return [cells[column] if column < len(cells) else cells[0]]


def _rank(cell: str) -> int:
    """2 for a URL, 1 for what may be a bare domain, else 0."""
    if _URL_START.match(cell):
        return 2
    try:
        return 1 if ("." in cell or ":" in cell or cell == "localhost") and domain_name(cell) else 0
    except InvalidUrl:
        return 0


def _url_column(rows: list[_Row]) -> tuple[int | None, int]:
    """The column to read (None for all) and the first row below any header."""
    sample = [[_rank(cell) for cell in cells] for _, cells in rows[:200]]
    scores: Counter[int] = Counter()
    for ranks in sample:
        scores.update(dict(enumerate(ranks)))
    for index, (_, cells) in enumerate(rows[:20]):
        named = [(bool(m[1]), scores[at], -at) for at, cell in enumerate(cells) if (m := _HEADING.fullmatch(cell))]
        named = [heading for heading in named if heading[1]]
        if named and not any(sample[index]):
            return -max(named)[2], index + 1
        if 2 in sample[index]:
            break
    filled = [
        [rank for rank, cell in zip(ranks, row[1], strict=True) if cell]
        for ranks, row in zip(sample, rows, strict=False)
    ]
    if all(len(set(ranks)) == 1 for ranks in filled):
        return None, 0
    is_header = len(filled[0]) > 1 and not any(filled[0])
    return scores.most_common(1)[0][0], int(is_header)


def _clean(cell: str) -> str:
    cell = cell.strip(SPACES)
    while len(cell) > 1 and _QUOTES.get(cell[0]) == cell[-1]:
        cell = cell[1:-1].strip(SPACES)
    return cell.strip('"').lstrip("'")  # an unpaired quote; a spreadsheet marks text with a leading apostrophe


def _text_rows(lines: list[str]) -> list[_Row]:
    table = read_table(lines, lambda cell: _HEADING.fullmatch(_clean(cell)), _separator)
    split = table or enumerate(map(_words, lines), 1)
    rows = ((f"line {number}", [_clean(cell) for cell in cells]) for number, cells in split)
    return [row for row in rows if any(row[1])]


def _words(line: str) -> list[str]:
    """A line outside a table: one entry, perhaps with a bullet before it or a comment after it, or several."""
    line = re.split(r"\s#", line, maxsplit=1)[0].strip(SPACES).rstrip(",;")
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    words = [word.rstrip(",;") for word in line.split()]
    if "\t" in line:
        return line.split("\t")
    return words if len(words) > 1 and _rank(_clean(words[1])) == 2 else [line]


def _separator(sample: list[str], tables: Splittings) -> str | None:
    """The separator of a table without a header. URLs hold commas and semicolons too, so that takes evidence."""
    plain = [_clean(word) for line in sample for word in _words(line)]
    if not any(_runs_on(word) for word in plain) and not any("\t" in line for line in sample):
        return None
    # The right separator frees the most URLs, and leaves them longest.
    urls = {
        mark: [cell for cells in rows for cell in map(_clean, cells) if _rank(cell)] for mark, rows in tables.items()
    }
    whole = {mark: [url for url in found if not _runs_on(url)] for mark, found in urls.items()}
    best = max(whole, key=lambda mark: (len(whole[mark]), sum(map(len, whole[mark]))))
    return best if len(whole[best]) * 2 > sum(_rank(word) > 0 and not _runs_on(word) for word in plain) else None


def _runs_on(text: str) -> bool:
    """Whether the text holds a separator where a single URL would not."""
    return any(mark in text for mark in SEPARATORS) and (not _rank(text) or _CELL_BOUNDARY.search(text) is not None)


def _json_rows(text: str) -> list[_Row] | None:
    """An array of strings or objects, an object that holds such an array, or an object on each line."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return [
            (f"line {number}", cells) for number, line in enumerate(text.splitlines(), 1) for cells in _salvage(line)
        ] or None
    if isinstance(value, dict):
        arrays = {key: item for key, item in value.items() if isinstance(item, list)}
        named = [item for key, item in arrays.items() if _HEADING.fullmatch(key)]
        value = [value] if _json_cells(value, named_only=True) else next(iter(named or arrays.values()), [value])
    return [(f"item {number}", _json_cells(item)) for number, item in enumerate(value, 1)]


def _salvage(line: str) -> list[list[str]]:
    """A line of JSON Lines, or of an array written by hand with single quotes or a comma too many."""
    try:
        return [_json_cells(json.loads(line.strip().rstrip(",")))]
    except (ValueError, RecursionError):
        return [[_clean(quoted[1:-1])] for quoted in re.findall(r"""("[^"]*+"|'[^']*+')(?!\s*:)""", line)]


def _json_cells(item: object, *, named_only: bool = False) -> list[str]:
    if isinstance(item, dict):
        texts = {key.strip(): _clean(value) for key, value in item.items() if isinstance(value, str)}
        named = [(bool(match[1]), _rank(texts[key]), key) for key in texts if (match := _HEADING.fullmatch(key))]
        if named or named_only:
            return [texts[max(named)[2]]] if named else []
        return [max(texts.values(), key=_rank, default="")]
    if isinstance(item, list):
        return [_clean(cell) for cell in item if isinstance(cell, str)] or [""]
    return [_clean(item) if isinstance(item, str) else json.dumps(item)]
