"""The corpus, words, search and fields."""
