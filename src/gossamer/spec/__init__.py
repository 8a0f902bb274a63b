"""Crawl specifications."""
