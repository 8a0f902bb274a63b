"""A user's map and reduce functions over a crawl's pages. The pairs are grouped on the caller's disk in between."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, groupby
from typing import Any

import msgspec

from gossamer.bounded import batched, submit_ahead
from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.offline.batches import pack, unpacker
from gossamer.page.page import Page
from gossamer.spec.model import CrawlSpec
from gossamer.store.scratch_sort import SortedLines

_SEPARATOR = b"\0"  # which JSON never holds
_BATCH_BYTES = 1_000_000
_parsed = lru_cache(maxsize=16)(CrawlSpec.from_json)


@dataclass(frozen=True)
class Context:
    """What the functions know of their job. `load_crawl_specification(context=...)` takes it."""

    spec_texts: tuple[str, ...]

    @property
    def specs(self) -> Sequence[CrawlSpec]:
        return [_parsed(text) for text in self.spec_texts]


Mapper = Callable[[Page, Context], Iterable[tuple[Any, Any]] | None]
Reducer = Callable[[Any, list[Any], Context], Any]
_Batch = list[tuple[bytes, list[bytes]]]


def map_reduce(analyser: Analyser, mapper: Mapper, reducer: Reducer) -> Iterator[tuple[Any, Any]]:
    """Each key and its result. Keys, and the values of each, come in the same order wherever the job runs."""
    folder = analyser.reader.folder
    context = Context(tuple(spec.to_json() for spec in folder.specs))
    with closing(SortedLines()) as pairs:
        for _, lines in analyser.map(partial(_map_page, mapper, context)):
            for line in lines:
                pairs.add(line)
        reduce = partial(_reduce_batch, reducer, context)
        if analyser.executor is None:
            yield from chain.from_iterable(map(reduce, _batches(pairs)))
        else:
            for _, future in submit_ahead(analyser.executor, reduce, _batches(pairs), 2 * (analyser.workers or 1) + 1):
                yield from future.result()


def _map_page(mapper: Mapper, context: Context, page: Page) -> list[bytes]:
    lines = []
    for pair in mapper(page, context) or ():
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"a map function must yield (key, value) pairs, not {pair!r:.60}")
        lines.append(msgspec.json.encode(pair[0], order="sorted") + _SEPARATOR + pack(pair[1]))
    return lines


def _batches(pairs: Iterable[bytes]) -> Iterator[_Batch]:
    groups = groupby((line.partition(_SEPARATOR) for line in pairs), key=lambda parts: parts[0])
    keyed = ((key, [value for _, _, value in group]) for key, group in groups)
    return batched(keyed, lambda pair: len(pair[0]) + sum(map(len, pair[1])), _BATCH_BYTES)


def _reduce_batch(reducer: Reducer, context: Context, batch: _Batch) -> list[tuple[Any, Any]]:
    unpack, results = unpacker(), []
    for encoded, values in batch:
        key = _hashable(msgspec.json.decode(encoded))
        try:
            results.append((key, reducer(key, list(map(unpack, values)), context)))
        except Exception as error:
            raise GossamerError(f"Could not reduce the key {key!r}: {type(error).__name__}: {error}") from error
    return results


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
