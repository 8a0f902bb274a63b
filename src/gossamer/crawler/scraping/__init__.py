"""A scraper in a shard: handlers, their calls, and what those yield."""
