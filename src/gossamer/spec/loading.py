"""Finding a spec: in a file, in a map-reduce job's context, or under its identifier in the configured store."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from gossamer.errors import UsageError
from gossamer.spec.formats import parse_spec
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec
from gossamer.spec.stores.choice import open_store


class JobContext(Protocol):
    """What a map-reduce job knows of its crawl."""

    @property
    def specs(self) -> Sequence[CrawlSpec]:
        """Every version of the crawl's spec, ending with the one in force."""


def load_crawl_specification(id: str | None = None, context: JobContext | Mapping[str, Any] | None = None) -> CrawlSpec:
    """The spec with this identifier, from the store that `crawlspec.class` selects.

    Inside a map-reduce job, pass the job's context: its crawl's specs are found without a store, and with no
    identifier the one in force is returned. The context can also be a mapping of `crawlspec.*` keys, which then
    takes the place of the configuration, with `crawlspec.id` as the default identifier.
    """
    if isinstance(context, Mapping):
        id = id or context.get("crawlspec.id")
    elif context is not None:
        for spec in reversed(context.specs):
            if id in (None, spec.id):
                return spec
    if not id:
        raise UsageError("Give the identifier of a spec, or the context of a map-reduce job.")
    return open_store(context if isinstance(context, Mapping) else None).get(id)


def read_spec(file_or_id: str | os.PathLike[str]) -> CrawlSpec:
    """The spec in a file (`-` is standard input), else the one stored under that identifier."""
    name = os.fspath(file_or_id)
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:", name) and not os.path.exists(name):
        return load_crawl_specification(name)
    try:
        return parse_spec(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Name a spec's file or its identifier.") from error
    except InvalidSpec as error:
        raise InvalidSpec(error.problems, "Standard input" if name == "-" else name) from None
