"""What can be wrong with a spec, told field by field."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gossamer.errors import UsageError
from gossamer.logins import value_without_password, without_passwords
from gossamer.output.wording import first_few

_MOST_SHOWN = 10


class Problem(NamedTuple):
    """A bad field, as a path such as `htmlCrawlSpec.seedURLs[2]`, and how to put it right."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Doubt(NamedTuple):
    """A field that can be used, and may not be meant."""

    field: str
    message: str
    with_flags: str = ""  # the remedy on the command line

    def __str__(self) -> str:
        return f"{self.message} {self.with_flags}".strip()


class InvalidSpec(UsageError):
    """A spec cannot be used. `problems` lists every bad field."""

    def __init__(self, problems: Sequence[Problem], origin: str = "") -> None:
        self.problems = [Problem(*map(without_passwords, problem)) for problem in problems]
        self.origin = without_passwords(origin)
        super().__init__(self.problems, self.origin)

    def __str__(self) -> str:
        lines = first_few([str(problem) for problem in self.problems], _MOST_SHOWN)
        if len(lines) == 1:
            return f"{self.origin}: {lines[0]}" if self.origin else lines[0]
        return "\n  ".join([f"{self.origin or 'The spec'} has {len(self.problems)} problems:", *lines])


def invalid(message: str, field: str = "") -> InvalidSpec:
    return InvalidSpec([Problem(field, message)])


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(word.lower(), by_lower, n=1, cutoff=0.6)
    return by_lower[matches[0]] if matches else None


def suggestion(word: str, known: Sequence[str]) -> str:
    """A sentence that offers the closest known word, or else all of them."""
    match = closest(word, known)
    return f"Did you mean {match}?" if match else f"Choose from: {', '.join(known)}."


def quoted(value: object) -> str:
    """A value for a message: short, on one line, and without a password or control characters."""
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    text = repr(value_without_password(value) if isinstance(value, str) else value)
    return text if len(text) <= 120 else text[:117] + "..."
