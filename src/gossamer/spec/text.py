"""From the bytes of a file, as editors and shells save it, to text and JSON data."""

import json
from contextlib import suppress
from typing import Any

from gossamer.spec.problems import InvalidSpec, invalid

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# A few accented letters cannot tell one legacy encoding from another, so only the commonest is a candidate.
_SAVED_AS = (*UNICODE, "ascii", "cp1252")


def encoding_of(data: bytes, among: tuple[str, ...] = _SAVED_AS) -> str:
    if data.isascii() and b"\0" not in data:  # chardet would load 27 MB of models, to name its language
        return "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=among, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"


def decode(data: bytes | str, errors: str = "strict") -> str:
    """The text of a file that a user hands us. Unless `errors` says otherwise, a doubtful one is refused."""
    if isinstance(data, str):
        return data.lstrip("\ufeff").rstrip("\x1a\x00")
    encoding = encoding_of(data)
    # A file with some valid UTF-8 beyond ASCII is damaged UTF-8, and Windows-1252 would garble it.
    if errors != "strict" or encoding != "Windows-1252" or data.decode(errors="ignore").isascii():
        with suppress(UnicodeDecodeError):
            return decode(data.decode(encoding, errors))
    raise invalid("this is not text in a known encoding. Save it as UTF-8.")


def parse_json(data: bytes | str) -> Any:
    """JSON data, refusing a repeated key rather than dropping one of its values."""
    text = decode(data)
    if not text.strip():
        raise invalid("the spec is empty. `gossamer spec new URL` writes one.")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        message = f"not valid JSON at {where}: {error.msg}. Check the commas, double quotes and brackets there."
    except InvalidSpec:
        raise
    except (RecursionError, ValueError):
        message = "the JSON is nested too deeply or holds a huge number. Is this file a spec?"
    raise invalid(message)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value and value == value:  # NaN is reported by the field's own check
            raise invalid("is given twice. Keep one.", ascii(key)[1:-1])
    return found
