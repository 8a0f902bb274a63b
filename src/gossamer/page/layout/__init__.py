"""A page cut into blocks of text, as a reader meets them."""
