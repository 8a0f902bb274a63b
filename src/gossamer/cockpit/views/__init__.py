"""The cockpit: pages for people."""
