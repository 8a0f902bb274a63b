"""The evidence on one shape of URL, and when it is enough for a cut."""

import msgspec

from gossamer.frontier.traps.url_shapes import Kind

# The barren, growing pages in a row that cut a shape. Each fruitful page of its past buys one more, up to MOST_CREDIT.
PATIENCE = {Kind.SEQUENCE: 30, Kind.REPEATS: 12, Kind.FACETS: 60, Kind.QUERY: 120}
MOST_CREDIT = 300
# A new figure may be a reading or a hit counter. Pages with n such signs get this times n squared.
PATIENCE_FOR_ONE_SIGN = 250
FRUITFUL = 8  # signs that leave no doubt
WORTHLESS_AFTER = 5
MOST_SKIPPED = 63
MOST_NAMED_STEPS = 10_000  # to a last page that is still believed
_MOST_MOVES = 3  # of the last page: a list that is being added to moves it now and then, a calendar all the time


class Record(msgspec.Struct, omit_defaults=True):
    suspicion: int = 0  # pages that grew it
    fruitful: int = 0
    fruitful_run: int = 0
    barren_run: int = 0
    growing_run: int = 0  # the pages of the barren run that grew it
    doubt: float = 0.0  # the share of its patience for doubtful pages that is used up
    growing_doubt: float = 0.0
    skip: int = 0  # pages to let by unread
    name_sets: set[str] = set()
    figures: bytes = b""  # a sketch of those on the page read last
    last: int = 0  # the highest number that its pages link to
    moves: int = 0

    def note(self, signs: int, grew: bool) -> None:
        """Weigh a page by its signs of new content, from none to FRUITFUL."""
        if signs >= FRUITFUL:
            self.fruitful += 1
            self.fruitful_run += 1
            self.barren_run = self.growing_run = 0
            self.doubt = self.growing_doubt = 0.0
            self.skip = min(self.fruitful_run // 2, MOST_SKIPPED)
        elif signs:
            share = 1 / (PATIENCE_FOR_ONE_SIGN * signs**2)
            self.fruitful_run = self.barren_run = 0
            self.growing_run = max(0, self.growing_run - signs)
            self.doubt += share
            self.growing_doubt += share * grew
        else:
            self.fruitful_run = 0
            self.barren_run += 1
            self.growing_run += grew

    @property
    def is_worthless(self) -> bool:
        return self.barren_run >= WORTHLESS_AFTER or self.doubt >= 1

    @property
    def is_near_a_cut(self) -> bool:
        return bool(self.growing_run or self.growing_doubt)

    def is_a_trap(self, kind: Kind) -> bool:
        return self.growing_run >= PATIENCE[kind] + min(self.fruitful, MOST_CREDIT) or self.growing_doubt >= 1

    @property
    def may_name_its_end(self) -> bool:
        return self.moves <= _MOST_MOVES

    def leads_to_named_end(self, own: int, linked: set[int], new: set[int]) -> bool:
        """Whether a numbered page only leads on towards a last page that its shape keeps naming."""
        if (last := max(linked, default=0)) > self.last:
            self.last, self.moves = last, self.moves + 1
            return False
        ahead = last == self.last and bool(new) and min(new) > own
        return ahead and last - own <= MOST_NAMED_STEPS * (min(new) - own)
