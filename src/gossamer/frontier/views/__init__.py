"""Tells content from further views and spellings of it, and learns which URLs give only those."""
