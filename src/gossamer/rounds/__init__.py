"""Refreshes: what a round is to ask for, and what its end puts right."""
