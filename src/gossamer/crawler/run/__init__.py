"""One run of a crawl: its plan, its coordinator and its workers."""
