"""From the bytes of a file, as editors and shells save it, to text and JSON data."""

import codecs
import json
from typing import Any

from gossamer.spec.problems import InvalidSpec, Problem

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes | str) -> str:
    """Text in UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or else in Windows-1252."""
    if isinstance(data, bytes):
        encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or json.detect_encoding(data)
        try:
            return decode(data.decode(encoding))
        except UnicodeDecodeError:
            return decode(_legacy_text(data, encoding))
    return data.lstrip("\ufeff").rstrip("\x1a\x00")


def _legacy_text(data: bytes, encoding: str) -> str:
    try:
        # A file with some valid UTF-8 beyond ASCII is damaged UTF-8, and Windows-1252 would garble it.
        if encoding == "utf-8" and data.decode("utf-8", "ignore").isascii():
            return data.decode("cp1252")
    except UnicodeDecodeError:
        pass
    raise InvalidSpec([Problem("", "this is not text in a known encoding. Save it as UTF-8.")])


def parse_json(data: bytes | str) -> Any:
    """JSON data, refusing a repeated key rather than dropping one of its values."""
    text = decode(data)
    if not text.strip():
        raise InvalidSpec([Problem("", "the spec is empty. `gossamer spec new URL` writes one.")])
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        message = f"not valid JSON at {where}: {error.msg}. Check the commas, double quotes and brackets there."
    except InvalidSpec:
        raise
    except (RecursionError, ValueError):
        message = "the JSON is nested too deeply or holds a huge number. Is this file a spec?"
    raise InvalidSpec([Problem("", message)])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value and value == value:  # NaN is reported by the field's own check
            raise InvalidSpec([Problem(ascii(key)[1:-1], "is given twice. Keep one.")])
    return found
