"""The Python API that every door uses. What stands here is light enough for `--help`."""

from gossamer.reports.catalogue import summaries

__all__ = ["summaries"]
