"""A crawl in storage that every machine can reach."""
