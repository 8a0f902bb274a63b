"""Bad requests that a door tells apart from the rest."""

from gossamer.errors import UsageError


class NotFound(UsageError, LookupError):
    """There is no such crawl, URL or file."""


class Conflict(UsageError):
    """The request is sound, and the present state does not allow it."""


class CredentialsNeeded(Conflict):
    """A crawl cannot start until its login, or a service's token, is typed again."""

    def __init__(self, name: str, action: str) -> None:
        super().__init__(f"{name} needs its login or a token again, as they are never stored. Start it in the cockpit.")
        self.name, self.action = name, action  # resume, retry, refresh or recrawl
