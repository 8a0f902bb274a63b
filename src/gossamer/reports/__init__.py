"""Answers read from a crawl folder."""
