"""One shard's loop."""
