"""Making and mending a crawl from its archive: import, merge, verify and repair."""
