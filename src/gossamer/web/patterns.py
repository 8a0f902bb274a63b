"""The URL patterns that users write. Matching takes time in proportion to the URL, whatever the pattern."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from gossamer.errors import UsageError

_KINDS = {"re": "regex", "glob": "glob", "contains": "text"}  # by prefix


class UrlPattern:
    """`re:...` is found anywhere in a URL. `glob:...` matches a URL's end, and `*` is its only special character.

    `contains:...` is plain text, found anywhere, in any case, escaped or not. A bare pattern is a glob if it starts
    with `*` or contains `/*`, else a regex.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        prefix, colon, source = text.partition(":")
        if not colon or prefix not in _KINDS:
            prefix, source = "glob" if _is_bare_glob(text) else "re", text
        if not source:
            raise UsageError(f"The URL pattern {text!r} is empty. Give a glob such as '*.pdf', or a regex.")
        self.kind = _KINDS[prefix]
        self._part = unquote(source).casefold()
        self._pieces = ["", *source.split("*")]
        self._search = _compile(source, text) if self.kind == "regex" else None
        # URLs are kept escaped, but people write "café" and "my file".
        self._is_unescaped = not source.isascii() or " " in source

    def matches(self, url: str) -> bool:
        if self.kind == "text":
            return self._part in unquote(url).casefold()
        return self._matches(url) or (self._is_unescaped and self._matches(unquote(url)))

    def _matches(self, url: str) -> bool:
        return self._search(url.encode()) is not None if self._search else wildcard_match(self._pieces, url)

    def __reduce__(self) -> tuple[Any, ...]:
        return UrlPattern, (self.text,)

    def __repr__(self) -> str:
        return f"UrlPattern({self.text!r})"


def pattern_from_words(typed: str) -> str:
    """The pattern for what a person types in a form: plain text, unless it has a `*` or names its kind."""
    typed = typed.strip()
    if not typed or _names_its_kind(typed) or _is_bare_glob(typed):
        return typed
    return f"glob:*{typed}*" if "*" in typed else f"contains:{typed}"


def pattern_in_words(pattern: str) -> str:
    """What a person would type for a pattern."""
    spellings = (pattern.removeprefix("glob:*").removesuffix("*"), pattern.removeprefix("contains:"), pattern)
    return min((each for each in spellings if pattern_from_words(each) == pattern), key=len, default=f"re:{pattern}")


def _names_its_kind(text: str) -> bool:
    return text.startswith(tuple(f"{prefix}:" for prefix in _KINDS))


def _is_bare_glob(text: str) -> bool:
    return text.startswith("*") or "/*" in text


def wildcard_match(pieces: Sequence[str], text: str) -> bool:
    """Whether `text` is exactly these pieces, with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    position, end = len(pieces[0]), len(text) - len(pieces[-1])
    if position > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def _compile(source: str, text: str) -> Callable[[bytes], object]:
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        search: Callable[[bytes], object] = re2.compile(source.encode(errors="replace"), options).search
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise UsageError(
            f"The URL pattern {text!r} is not a usable regex ({cause}). The syntax is RE2's, without look-around "
            "or back-references; start the pattern with 'glob:' if it is a glob."
        ) from None
    return search
