"""Writing for people and programs, so that crawled text stays text. It knows nothing of crawls."""
