"""The process of a command."""

import logging

from gossamer.crawler.memory import tune_memory


def take_over_process() -> None:
    """For a program that does nothing but crawl, and that tells its user about failed seeds itself."""
    logging.getLogger("gossamer").addHandler(logging.NullHandler())
    tune_memory()
