"""Output files: text to a file or stdout, and files that appear whole or not at all."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TextIO

from gossamer.errors import GossamerError, UsageError
from gossamer.output.escaping import terminal_block
from gossamer.output.file_names import is_gzip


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


@contextmanager
def text_output(output: str | None) -> Iterator[TextIO]:
    if output is None or output == "-":
        yield sys.stdout
        return
    opener: Callable[..., Any] = gzip.open if is_gzip(output) else open
    try:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        file = opener(output, "wt", encoding="utf-8", errors="backslashreplace", newline="")
    except OSError as error:
        raise UsageError(f"Cannot write {output}: {error.strerror}.") from error
    with file:
        yield file


def write_text(pieces: Iterable[str], output: str | None) -> None:
    remaining = iter(pieces)
    first = next(remaining, "")  # so that a report which cannot start leaves the file alone
    with text_output(output) as file:
        file.writelines(map(terminal_block if file.isatty() else str, chain([first], remaining)))
