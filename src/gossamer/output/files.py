"""Output files that appear whole or not at all, and the account of an export."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from gossamer.errors import GossamerError, UsageError


class Exported(NamedTuple):
    target: str
    counts: dict[str, int]
    notes: list[str]  # what was left out or changed


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the path, and replace it on success. A device or a pipe is written in place."""
    try:
        in_place = path.exists() and not path.is_file()
        final = path if in_place else path.resolve()
        draft = final if in_place else final.with_name(f".{os.urandom(6).hex()}.draft")
        final.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("wb")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Name another file.") from error
    try:
        with file:
            yield file
        if not in_place:
            draft.replace(final)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"{error.strerror or error}{f' ({error.filename})' if error.filename else ''}"
        raise GossamerError(f"{path} was not written: {cause}. Fix that and run the same command again.") from error
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
