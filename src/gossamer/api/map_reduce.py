"""Offline work, on this machine or on a cluster."""

import inspect
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from gossamer.errors import UsageError, require_extra
from gossamer.offline.analyser import Analyser
from gossamer.offline.map_reduce import Mapper, Reducer, map_reduce
from gossamer.offline.user_functions import load_function
from gossamer.store.reader import CrawlReader


@contextmanager
def analyser_on(reader: CrawlReader, cluster: str | None = None, **run: Any) -> Iterator[Analyser]:
    with ExitStack() as stack:
        if cluster:
            require_extra("cluster", "--cluster", "distributed", "fsspec")
            from gossamer.cluster.executor import archive_executor

            connection = archive_executor(cluster, reader, run.get("workers"))
            run["executor"], run["workers"] = stack.enter_context(connection)
        yield stack.enter_context(Analyser(reader, **run))


def run_map_reduce(
    reader: CrawlReader, mapper: Mapper | str, reducer: Reducer | str, **run: Any
) -> Iterator[tuple[Any, Any]]:
    functions = _function(mapper, "map", "page, context"), _function(reducer, "reduce", "key, values, context")
    with analyser_on(reader, **run) as analyser:
        yield from map_reduce(analyser, *functions)


def _function(given: Any, role: str, parameters: str) -> Any:
    function = load_function(given) if isinstance(given, str) and ":" in given else given
    try:
        inspect.signature(function).bind(*parameters.split())
    except (TypeError, ValueError) as error:
        raise UsageError(
            f"{given!r} is not a {role} function: give FILE.py:FUNCTION, or a function, that takes ({parameters})."
        ) from error
    return function
