"""gossamer: one polite crawl, every answer."""

__version__ = "1.0.0"
