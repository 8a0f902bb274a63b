"""Functions mapped over the archive, and the cache of their results."""
