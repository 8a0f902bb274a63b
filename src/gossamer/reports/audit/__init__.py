"""The site audit."""
