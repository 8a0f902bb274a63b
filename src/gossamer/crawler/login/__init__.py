"""Logging in by a form, staying logged in, and keeping the login out of the folder."""
