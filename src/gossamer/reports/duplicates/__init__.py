"""Pages that repeat another."""
