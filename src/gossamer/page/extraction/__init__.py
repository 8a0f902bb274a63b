"""Rows from a page without code: fields, their types, and tables."""
