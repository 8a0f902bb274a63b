"""The process of a command."""

import logging
from functools import cache

from gossamer.crawler.memory import tune_memory


@cache  # a second time would freeze a user's objects, and their files would not be closed at exit
def tune_process() -> None:
    """For a program that does nothing but read pages."""
    tune_memory()


@cache
def take_over_process() -> None:
    """For a program that does nothing but crawl or audit, and that tells its user about failed seeds itself."""
    logging.getLogger("gossamer").addHandler(logging.NullHandler())
    tune_process()
