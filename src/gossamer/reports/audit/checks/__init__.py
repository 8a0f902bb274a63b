"""The audit's checks. Every module here lists its own as `CHECKS`, and is found without being named elsewhere."""
