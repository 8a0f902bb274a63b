"""Who and what a crawl's pages name."""
