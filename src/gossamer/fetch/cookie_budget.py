"""Which of a site's cookies to keep when there are more than a server would accept, or than the jar holds."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from gossamer.fetch.cookie import SESSION_NAME, Cookie

# Common servers refuse a field of 8 KiB, and some a whole head of 4.
HEADER_BYTES = 2048
HEADER_COOKIES = 50
VITAL_HEADER_BYTES = 7000
_GROWTHS = 3
_FAMILY = 3
_SERIAL = re.compile(r"(?<=[_.-])[^_.-]*\d.*|(?<=[_.-])[^_.-]+$|\d.*")


@dataclass(slots=True)
class Held:
    """A cookie, and how it came."""

    cookie: Cookie
    response: int = 0  # counts the responses that set cookies
    given: bool = False  # by the user, though the site may have renewed it
    first: bool = False  # with its host's first cookies, which hold the session
    by_redirect: bool = False  # as at a gate or a login
    growths: int = 0


def within(cookies: Collection[Held], size: int, vital_size: int, count: int) -> list[Held]:
    """The cookies that fit, in their order. The user's always do."""
    if len(cookies) <= count and sum(held.cookie.size for held in cookies) <= size:
        return list(cookies)
    families = Counter(_family(held) for held in cookies)
    latest = max(held.response for held in cookies)

    def rank(held: Held) -> tuple[int, int]:
        is_one_of_many = families[_family(held)] > _FAMILY
        if held.given:
            return 0, 0
        if held.growths >= _GROWTHS:  # such as a list of the pages seen
            return 6, 0
        if held.first and not is_one_of_many:
            return 1, 0
        is_named = SESSION_NAME.search(held.cookie.name)
        if (is_named or held.by_redirect) and (held.response == latest or not is_one_of_many):
            return (2 if is_named or held.response == latest else 3), held.response
        if held.first or held.response == latest:
            return 3, 0
        return (5, -held.response) if is_one_of_many else (4, held.response)

    kept: set[int] = set()
    used = by_user = 0
    for (tier, _), number, held in sorted((rank(held), number, held) for number, held in enumerate(cookies)):
        weight = held.cookie.size
        room = max(vital_size, by_user + size) if tier <= (2 if kept else 4) else min(vital_size, by_user + size)
        if held.given or (used + weight <= room and len(kept) < count):
            kept.add(number)
            used += weight
        if held.given:
            by_user, count = by_user + weight, count + 1
    return [held for number, held in enumerate(cookies) if number in kept]


def _family(held: Held) -> str:
    """seen_12 and seen_13 are of one."""
    return _SERIAL.sub("", held.cookie.name[:100])
