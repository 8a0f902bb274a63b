"""Changes as people read them: lines for a terminal, a page with both versions side by side, and a feed."""

import shutil
import textwrap
import uuid
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

from gossamer.output.escaping import terminal_text, xml_text
from gossamer.output.rows import Row
from gossamer.output.wording import counted, first_few

Piece = tuple[str, str]  # a role, and its text. The roles are the changes, and `context`, `old`, `new` and `title`

_PAGES_SHOWN = 3
_INDENT = "  "
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"


def edit_label(edit: Row) -> str:
    return f"{edit['kind']}{' in side matter' * edit['side']}"


def notes_on(row: Row) -> list[str]:
    """What a row says besides its edits."""
    notes = [row["detail"]] if row["detail"] and not row["edits"] else []
    for label, urls in (("The template of", row["pages"]), ("Linked from", row["broken_from"])):
        if urls:
            notes.append(f"{label} {counted(len(urls), 'page')}: {', '.join(first_few(urls, _PAGES_SHOWN))}")
    return notes


def terminal_lines(rows: Iterable[Row]) -> Iterator[list[Piece]]:
    width = max(40, min(shutil.get_terminal_size().columns, 110))
    for row in rows:
        yield [(row["change"], row["change"].ljust(8)), ("title", terminal_text(row["url"]))]
        for note in ([row["title"]] if row["title"] else []) + notes_on(row):
            yield from ([("context", line)] for line in _wrapped(terminal_text(note), width, _INDENT, _INDENT))
        for edit in row["edits"]:
            yield [("context", f"{_INDENT}{edit_label(edit)}:")]
            for role, sign in (("old", "-"), ("new", "+")):
                if edit[role]:
                    yield from _side_of(edit, role, sign, width)
        yield []


def _side_of(edit: Row, role: str, sign: str, width: int) -> Iterator[list[Piece]]:
    before, own, after = (
        terminal_text(edit[name]).replace(_OPEN, "").replace(_CLOSE, "") for name in ("before", role, "after")
    )
    is_inside = False
    for number, line in enumerate(_wrapped(f"{before} {_OPEN}{own}{_CLOSE} {after}".strip(), width - 4, "", "")):
        lead, opens, rest = ("", _OPEN, line) if is_inside else line.partition(_OPEN)
        middle, closes, tail = rest.partition(_CLOSE)
        is_inside = bool(opens and not closes)
        yield [(role, f"{_INDENT}{' ' if number else sign} "), ("context", lead), (role, middle), ("context", tail)]


def _wrapped(text: str, width: int, first: str, rest: str) -> list[str]:
    """A URL stays whole, so that it can be clicked."""
    return textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )


def atom(
    rows: Iterable[Row], notes: Callable[[], list[str]], *, feed: str, version: str, title: str, at: float
) -> Iterator[str]:
    """`feed` tells this feed from others, and `version` this comparison, so that a reader shows each entry once.

    `notes` is asked after the rows.
    """
    updated = f"<updated>{datetime.fromtimestamp(at, UTC).isoformat(timespec='seconds')}</updated>"

    def entry(name: str, heading: str, lines: list[str], link: str = "") -> str:
        content = "".join(f"<p>{line}</p>" for line in lines)
        return (
            f"<entry>{_id(f'{feed} {version} {name}')}<title>{xml_text(heading)}</title>{updated}{link}"
            f'<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{content}</div></content></entry>\n'
        )

    yield '<?xml version="1.0" encoding="utf-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom">\n'
    yield f"{_id(feed)}<title>{xml_text(title)}</title>{updated}<author><name>gossamer</name></author>\n"
    for row in rows:
        heading = f"{row['change'].capitalize()}: {'the template' if row['pages'] else row['title'] or row['url']}"
        lines = [*map(xml_text, notes_on(row)), *map(_edit_markup, row["edits"])]
        link = f'<link href="{xml_text(row["url"])}"/>' if row["url"].startswith(("http://", "https://")) else ""
        yield entry(f"{row['change']} {bool(row['pages'])} {row['url']}", heading, lines, link)
    if lacks := notes():
        yield entry("notes", "What this comparison lacks", list(map(xml_text, lacks)))
    yield "</feed>\n"


def _id(name: str) -> str:
    return f"<id>{uuid.uuid5(uuid.NAMESPACE_URL, name).urn}</id>"


def _edit_markup(edit: Row) -> str:
    before, old, new, after = (xml_text(edit[name]) for name in ("before", "old", "new", "after"))
    return f"{edit_label(edit)}: {before} {old and f'<del>{old}</del>'} {new and f'<ins>{new}</ins>'} {after}"
