"""What differs between crawls."""
