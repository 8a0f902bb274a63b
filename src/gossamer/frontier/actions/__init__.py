"""Knows the links that do something: log out, edit, delete, vote, reply, unsubscribe or fill a basket."""
