"""The network. Its errors become outcomes here, once."""
