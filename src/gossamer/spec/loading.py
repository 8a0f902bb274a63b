"""Finding a spec: in a file, or under its identifier in the configured store."""

import os
import sys
from pathlib import Path

from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec


def read_spec(file_or_id: str | os.PathLike[str]) -> CrawlSpec:
    """The spec in a file; `-` is standard input."""
    name = os.fspath(file_or_id)
    try:
        return CrawlSpec.from_json(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read the spec {name}: {error.strerror}.") from error
    except InvalidSpec as error:
        raise InvalidSpec(error.problems, name) from None
