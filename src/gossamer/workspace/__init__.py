"""Many crawls under one root, and their processes."""
