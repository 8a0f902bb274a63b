"""A crawl in the formats of other tools."""
