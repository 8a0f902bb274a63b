"""One page, and what can be read from it."""
