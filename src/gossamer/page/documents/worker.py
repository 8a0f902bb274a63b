"""The process in which documents are converted. A parser that hangs, crashes or swells takes only this with it."""

import faulthandler
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gossamer.page.documents import docx, kinds, markdown, plain
from gossamer.page.documents.markup import READY, Converted, UnreadableDocument
from gossamer.page.documents.pdf import reading as pdf
from gossamer.reasons import Reason, Why, dump
from gossamer.web.charsets import decode_text

MAX_MEMORY = 2_000_000_000

_READERS: dict[str, Callable[[Any], Converted]] = {
    kinds.PDF: pdf.convert,
    kinds.DOCX: docx.convert,
    kinds.MARKDOWN: markdown.convert,
    kinds.PLAIN: plain.convert,
}


def _text(data: bytes, charset: str | None) -> str:
    return decode_text(data, charset).replace("\r\n", "\n").replace("\r", "\n")


def _convert(kind: str, data: bytes, charset: str | None) -> tuple[bytes, Reason | None]:
    try:
        converted: Converted = _READERS[kind](_text(data, charset) if kind.startswith("text/") else data)
    except UnreadableDocument as error:
        return b"", error.reason
    except MemoryError:
        return b"", Why.DOCUMENT_TOO_COSTLY(f"it needs over {MAX_MEMORY // 1_000_000_000} GB of memory")
    except Exception as error:  # the libraries name no exception for a damaged file
        return b"", Why.DOCUMENT_DAMAGED(f"{type(error).__name__}: {error}"[:200])
    return converted


def main() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    answers.write(READY)
    answers.flush()
    with open(os.devnull, "w") as nowhere, suppress(EOFError, BrokenPipeError):
        while True:
            seconds, *document = pickle.load(sys.stdin.buffer)
            # Its timer needs no help from the interpreter, which a loop in C would never get back to.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            html, fault = _convert(*document)
            faulthandler.cancel_dump_traceback_later()
            answers.write(b"%d %s\n%s" % (len(html), dump(fault).encode() if fault else b"", html))
            answers.flush()


if __name__ == "__main__":
    main()
