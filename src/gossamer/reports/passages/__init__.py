"""Search for the chunks that answer a question."""
