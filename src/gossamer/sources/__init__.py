"""URLs from outside the link graph."""
