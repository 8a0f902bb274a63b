"""The files that make up a shard, and which of them a publication merges with its own.

There are three series: rows, archive and mail. In each, a new file takes in the latest ones unless they are much
larger. So their sizes fall steeply, there are few of them, and no byte is written more than a few times.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct


class Layer(Struct, frozen=True, array_like=True):
    """The rows that changed after the layer before, as they stood at one publication."""

    files: list[str]
    number: int  # of that publication's manifest
    commit: int
    size: int  # in rows


class Piece(Struct, frozen=True):
    """Whole records: a range of one of the shard's WARC files."""

    warc: int
    start: int
    end: int


class Bundle(Struct, frozen=True, array_like=True):
    """Pieces, end to end, which makes an ordinary WARC file."""

    file: str
    pieces: list[Piece]

    @property
    def size(self) -> int:
        return sum(piece.end - piece.start for piece in self.pieces)

    def placed(self) -> Iterator[tuple[Piece, int]]:
        """Each piece, with its position in the file."""
        return zip(self.pieces, accumulate((piece.end - piece.start for piece in self.pieces), initial=0), strict=False)


class MailRange(NamedTuple):
    last: int  # the sequence of its last batch
    start: int
    end: int


class MailFile(Struct, frozen=True, array_like=True):
    file: str
    ranges: dict[int, MailRange]  # for each target

    @property
    def size(self) -> int:
        return max(end for _, _, end in self.ranges.values())


class Contents(Struct, frozen=True):
    """Each series starts with its oldest file."""

    state: list[Layer] = []
    archive: list[Bundle] = []
    mail: list[MailFile] = []

    @property
    def files(self) -> set[str]:
        of_state = {file for layer in self.state for file in layer.files}
        return of_state | {bundle.file for bundle in self.archive} | {mail.file for mail in self.mail}


class Merging(NamedTuple):
    ratio: int  # a file stays if it is more than so many times what comes after it
    small: int  # one below this size never stays
    settled: float  # and one of this size always does

    def kept(self, series: Sequence[Layer | Bundle | MailFile], new: int) -> int:
        """How many files stay as they are when one of size `new` is added."""
        kept, after = len(series), new
        for index in reversed(range(len(series))):
            size = series[index].size
            if size >= self.settled or (kept < len(series) and after - new >= 2 * self.settled):
                break
            if size < self.small or size <= self.ratio * after:
                kept = index
            after += size
        return kept


# All later layers together stay under a third of the first, which bounds the cost of a rebuild.
STATE_AT_REST = Merging(3, 2000, float("inf"))
STATE = STATE_AT_REST._replace(settled=50_000)  # reading the rows holds up a running shard
ARCHIVE = Merging(1, 64_000, 32_000_000)
MAIL = Merging(1, 16_000, 4_000_000)
