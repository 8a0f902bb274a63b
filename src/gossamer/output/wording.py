"""Phrases that several reports share."""

from collections.abc import Callable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(lines: Sequence[str], most: int, rest: Callable[[str], str] = "and {} more".format) -> list[str]:
    """If there are more than `most`, a last line says how many."""
    return [*lines[:most], rest(f"{len(lines) - most:,}")] if len(lines) > most else list(lines)
