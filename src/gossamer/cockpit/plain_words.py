"""Messages that the command line shares, for someone who knows a setting only by its label in the form."""

import re

from gossamer.spec.fields import leaves
from gossamer.spec.options import FIELDS

_COLUMNS = [column for about in FIELDS.values() if about.holds_parts for column in leaves(about.type)]
_KEYS = {key: each for each in (*_COLUMNS, *FIELDS.values()) for key in (each.path, each.path.rpartition(".")[2])}
_NAMES = {key: f"“{each.option.label}”" for key, each in _KEYS.items() if not key.islower()}  # not plain words
_NAMES |= {flag: f"“{about.option.label}”" for about in FIELDS.values() for flag in about.flags}
_NAMES |= {f"--no-{name[2:]}": f"unticking {label}" for name, label in _NAMES.items() if name.startswith("--")}
_NAMES |= {"--login": "“Login page”", "--login-field": "the login", "--budget": "budget", "--every": "the interval"}
_VIEWS = {"status": "“Overview”", "pages": "“Pages”", "why": "“Pages”", "shapes": "“Budget”", "audit": "“Audit”"}
_VIEWS |= {"history": "“History”", "refresh": "“Refresh now”"}

# What is in quotes was typed or crawled, and stays as it is. So does a whole command that no view stands for.
_TERM = re.compile(
    r"""(?<![^\s(])(?:(?P<quoted>'[^']*'|"[^"]*")|(?P<command>`gossamer [a-z][^`]*`)|(?P<flag>--[a-z][a-z-]*)"""
    r"|(?P<key>[a-zA-Z]+(?:\.[a-zA-Z]+)?)(?:\[\d+\](?:\.[a-zA-Z]+)?)?)(?![^\s.,:;)])"
)
_CLAUSE = re.compile(r"(?<=\.)(?= )|(?=; |, or\b)")


def in_plain_words(message: object) -> str:
    """Flags, commands and JSON keys become labels, and an aside that only a terminal could follow is left out."""
    cause, *advice = _CLAUSE.split(text := str(message or ""))
    kept = "".join([cause, *(clause for clause in advice if clause[0] == " " or not _needs_a_terminal(clause))])
    return _TERM.sub(_labelled, kept + "." * (text.endswith(".") and not kept.endswith(".")))


def _needs_a_terminal(clause: str) -> bool:
    named = {term["flag"] or term["command"] for term in _TERM.finditer(clause)} - {None}
    return bool(named) and not named & _NAMES.keys()


def _labelled(term: re.Match[str]) -> str:
    if flag := term["flag"]:
        return _NAMES.get(flag, f"“{flag[2:]}” (command line only)")
    if command := term["command"]:
        return _VIEWS.get(command.strip("`").split()[1], command)
    return _NAMES.get(term["key"] or "", term[0])
