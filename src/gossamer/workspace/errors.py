"""Bad requests that a door tells apart from the rest."""

from gossamer.errors import UsageError


class NotFound(UsageError, LookupError):
    """There is no such crawl, URL or file."""


class Conflict(UsageError):
    """The request is sound, and the present state does not allow it."""
