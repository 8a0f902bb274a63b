"""The calls of PCrawler and of trafilatura's crawler, run by gossamer's engine."""

from gossamer.compat.pcrawler import modular_crawler, thread_pool
from gossamer.compat.pcrawler_files import PCrawlerPage, read_pcrawler
from gossamer.compat.trafilatura import focused_crawler, is_still_navigation

__all__ = ["PCrawlerPage", "focused_crawler", "is_still_navigation", "modular_crawler", "read_pcrawler", "thread_pool"]
