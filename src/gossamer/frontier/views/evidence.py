"""The evidence on each shape of each site's URLs, and what follows from it."""

from msgspec.structs import astuple

from gossamer.bounded import BoundedDict
from gossamer.store.database import columns, upsert
from gossamer.store.rows import ShapeRow
from gossamer.store.writer import ShardWriter

_CACHED = 4000
_MOST_CREDIT = 100


def is_barren(shape: ShapeRow, patience: int) -> bool:
    """Each fruitful page of its past lengthens the run of barren ones that it takes."""
    return shape.barren >= patience + min(2 * shape.fruitful, _MOST_CREDIT)


def is_sampled(skipped: int, first: int) -> bool:
    """Ever more rarely one URL is fetched all the same, in case the verdict was wrong."""
    return skipped >= first and skipped.bit_count() == 1 and skipped.bit_length() % 2 == 1


class ShapeTable:
    def __init__(self, store: ShardWriter) -> None:
        self._store = store
        self._cache: BoundedDict[tuple[str, str], ShapeRow] = BoundedDict(_CACHED)

    def get(self, site: str, shape: str) -> ShapeRow:
        if (row := self._cache.get((site, shape))) is None:
            query = f"SELECT {columns(ShapeRow)} FROM shapes WHERE site = ? AND shape = ?"
            stored = self._store.db.execute(query, (site, shape)).fetchone()
            row = self._cache[site, shape] = ShapeRow(*stored or (site, shape))
        return row

    def save(self, row: ShapeRow) -> None:
        self._store.db.execute(upsert("shapes", ShapeRow), (*astuple(row), self._store.commit_number))

    def note(self, row: ShapeRow, *, fruitful: bool) -> None:
        row.fruitful, row.barren = (row.fruitful + 1, 0) if fruitful else (row.fruitful, row.barren + 1)
        self.save(row)
