"""Places that keep specs, behind one interface."""
