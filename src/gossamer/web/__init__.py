"""The web's rules, with no I/O."""
