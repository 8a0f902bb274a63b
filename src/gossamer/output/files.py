"""Output files: text to a file or stdout, and files that appear whole or not at all."""

import errno
import gzip
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO, TextIO

from gossamer.drafts import draft_in
from gossamer.errors import GossamerError, UsageError
from gossamer.moving import move
from gossamer.output.escaping import terminal_block
from gossamer.output.file_names import is_gzip

_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the path, and replace it on success. A device or a pipe is written in place."""
    with ExitStack() as stack:
        with _cannot_start(path):
            is_stream = str(path).startswith(_OPEN_STREAMS) or (path.exists() and not path.is_file())
            draft = path if is_stream else stack.enter_context(whole_path(path))
            file = draft.open("ab" if is_stream else "wb")
        with _not_written(path), file:
            yield file


@contextmanager
def whole_path(path: Path) -> Iterator[Path]:
    """Like `whole_file`, for a library that opens the file itself."""
    final = Path(os.path.realpath(path))
    with ExitStack() as stack:
        with _cannot_start(path):
            _check_writable(final)
            draft = stack.enter_context(draft_in(final.parent))
        with _not_written(path):
            yield draft
            _put_in_place({draft: final})


@contextmanager
def whole_files(folder: Path, name: Path) -> Iterator[Path]:
    """An empty folder whose files all move into `folder` on success. Errors speak of `name`."""
    with ExitStack() as stack:
        with _cannot_start(name):
            draft = stack.enter_context(draft_in(folder if folder.exists() else folder.parent))
            draft.mkdir()
        with _not_written(name):
            yield draft
            folder.mkdir(exist_ok=True)
            _put_in_place({file: folder / file.name for file in sorted(draft.iterdir())})


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """An empty folder that on success takes the place of `path` and of all that is in it."""
    final = Path(os.path.realpath(path))
    with ExitStack() as stack:
        with _cannot_start(path):
            _check_writable(final)
            draft = stack.enter_context(draft_in(final))  # inside, since it may be a mount or the current folder
            draft.mkdir()
        with _not_written(path):
            earlier = [each for each in final.iterdir() if each != draft.parent]
            yield draft
            (replaced := draft.with_name("replaced")).mkdir()
            for each in earlier:
                move(each, replaced / each.name)
            for each in list(draft.iterdir()):
                move(each, final / each.name)


def _check_writable(path: Path) -> None:
    """A rename would replace a file that its owner has protected."""
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def _put_in_place(finals: dict[Path, Path]) -> None:
    for draft, final in finals.items():
        _check_writable(final)
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if final.exists():
            shutil.copymode(final, draft)
    for draft, final in finals.items():
        move(draft, final)


@contextmanager
def _cannot_start(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Name another file.") from error


@contextmanager
def _not_written(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = f"{error.strerror or error}{f' ({error.filename})' if error.filename else ''}"
        raise GossamerError(f"{path} was not written: {cause}. Fix that and run the same command again.") from error


@contextmanager
def text_output(output: str | None) -> Iterator[TextIO]:
    if output is None or output == "-":
        yield sys.stdout
        return
    with (
        whole_file(Path(output)) as raw,
        gzip.GzipFile("", "wb", fileobj=raw) if is_gzip(output) else nullcontext(raw) as packed,
        io.TextIOWrapper(packed, "utf-8", "backslashreplace", newline="") as file,
    ):
        yield file


def write_text(pieces: Iterable[str], output: str | None) -> None:
    with text_output(output) as file:
        file.writelines(map(terminal_block if file.isatty() else str, pieces))
