"""One request, from its ticket to its effects."""
