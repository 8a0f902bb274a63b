"""The crawl folder: SQLite, WARC and migrations."""
