"""The Python API that every door uses. What stands here is light enough for `--help`."""

from importlib.util import find_spec

from gossamer.reports.catalogue import summaries

__all__ = ["is_compiled", "summaries"]


def is_compiled() -> bool:
    """Whether the installation had a compiler. It builds the whole hot path, or none of it."""
    return find_spec("gossamer.web.scan._tags") is not None
