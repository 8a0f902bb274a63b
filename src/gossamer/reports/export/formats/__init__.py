"""The export formats. Each module here is one, and declares it as `EXPORT`."""
