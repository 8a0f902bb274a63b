"""Keeps crawled text as text: in XML, DOT, spreadsheets, databases and terminals."""

import re

REPLACEMENT = "\ufffd"

_BREAKS = "\t\n\v\f\r\x85\u2028\u2029"
_LINE_BREAKS = re.compile(f"[{_BREAKS}]+")
# C0 and C1 controls start escape sequences, and the bidirectional overrides reorder what follows them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_XML = re.compile("[\ufffe\uffff]")
_NOT_STORABLE = re.compile("[\x00\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\n]|[\s\ufeff]*[=+\-@＝＋－＠]")
_XML_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})


def terminal_text(text: str) -> str:
    """One line without tabs or control characters: fit for a table cell, a message or a TSV field."""
    return text if text.isprintable() else _CONTROLS.sub(REPLACEMENT, _LINE_BREAKS.sub(" ", text))


def terminal_block(text: str) -> str:
    """Like `terminal_text`, but lines and tabs stay."""
    return _CONTROLS.sub(REPLACEMENT, text.replace("\r\n", "\n").replace("\r", "\n"))


def csv_cell(text: str) -> str:
    """A cell that no spreadsheet runs as a formula. Quoting is left to the `csv` module."""
    text = terminal_block(text)
    return f"'{text}" if _FORMULA.match(text) else text


def xml_text(text: str) -> str:
    """Content or a quoted attribute value, for XML and HTML alike."""
    if not text.isprintable():
        text = _NOT_XML.sub(REPLACEMENT, terminal_block(text))
    return text.translate(_XML_ENTITIES)


def dot_string(text: str) -> str:
    """A quoted DOT string. Being quoted, it is never read as an HTML label."""
    return '"' + terminal_text(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def dot_label(text: str) -> str:
    """A quoted DOT string for Graphviz to display, which would otherwise expand character references."""
    return dot_string(text.replace("&", "&amp;"))


def storable_text(text: str) -> str:
    """Text without NUL or lone surrogates, which PostgreSQL and UTF-8 refuse."""
    return _NOT_STORABLE.sub(REPLACEMENT, text)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
