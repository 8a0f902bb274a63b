"""A scraper's items, in the formats that need their columns and types."""
