"""Phrases that several reports share."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def partial(what: str, queued: int) -> list[str]:
    """A warning, if an answer was read from a crawl that has URLs left to fetch."""
    return [f"The {what} is partial, with {counted(queued, 'URL')} still queued."] if queued else []
