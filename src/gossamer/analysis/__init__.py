"""Pure functions of a page."""
