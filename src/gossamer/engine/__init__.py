"""The loop of one shard, the coordinator, and the runners that host them."""
