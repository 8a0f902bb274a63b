"""The HTTP service: JSON for programs."""
