"""The Python API that every door uses."""
