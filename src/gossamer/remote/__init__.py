"""File systems at a URL, set up once for the spec stores and for a cluster's storage."""
