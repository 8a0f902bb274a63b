"""Endless spaces of URLs."""
