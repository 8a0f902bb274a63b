"""Keeps passwords out of messages that quote what the user gave."""

import re

_SCHEME = r"(?:[A-Za-z][\w+.-]{0,30}:/{1,3})"
# A rejected URL is often one whose password holds a slash, a space or an @.
_IN_VALUE = re.compile(rf"^(.{{0,200}}?{_SCHEME}[^\s:/]*+:|(?![^\s:]*+:/)[^:@]*+:(?!/)).*@", re.S)
_IN_MESSAGE = re.compile(rf"({_SCHEME}[^\s:/]*+:|(?<![^\s'\"=])[\w.%+-]++:(?!/))(?!PASSWORD@)\S{{1,500}}@")
_PARAMETER = re.compile(r"([?&;][\w-]{0,20}(?:password|passwd|pwd|secret|token|api_?key)=)[^\s&'\"]+", re.I)


def value_without_password(text: str) -> str:
    """For one URL or line of input. Call it before the text is shortened."""
    return _PARAMETER.sub(r"\1***", _IN_VALUE.sub(r"\1***@", text))


def without_passwords(message: str) -> str:
    return _PARAMETER.sub(r"\1***", _IN_MESSAGE.sub(r"\1***@", message) if "@" in message else message)
