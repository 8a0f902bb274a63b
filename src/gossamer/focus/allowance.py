"""A limit on work that is worth most early in a crawl."""


class Allowance:
    """It starts full, and each page earns a little back. So a page's mean cost is bounded, but a hub may cost more."""

    def __init__(self, at_first: int, per_page: float) -> None:
        self._left = self._most = float(at_first)
        self._per_page = per_page

    def take(self, wanted: int, share: float = 1.0, pages: int = 1) -> int:
        """How much may be done now: what the pages since the last call have earned, and a share of the savings."""
        earned = pages * self._per_page
        granted = min(wanted, int(earned + share * self._left))
        self._left = min(self._left + earned - granted, self._most)
        return granted
