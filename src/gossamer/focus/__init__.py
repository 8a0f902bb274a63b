"""Scores for pages and links against a spec's preferences."""
