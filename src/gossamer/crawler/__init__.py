"""Crawling: the coordinator, the loop of a shard, and one request."""
