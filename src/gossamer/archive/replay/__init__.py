"""Archived pages as they looked: the rewriting that `replay` and the mirror share, and the server."""
