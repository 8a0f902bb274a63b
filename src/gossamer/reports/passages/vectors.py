"""Passages by meaning. Vectors are written and read a batch at a time, so memory does not grow with the crawl."""

import heapq
from collections.abc import Iterator

import numpy as np

from gossamer.bounded import batched
from gossamer.focus.meaning import load_encoder
from gossamer.focus.model_files import ModelFiles
from gossamer.offline.analyser import Progress
from gossamer.page.text.template import text_key
from gossamer.reports.passages.index import PassageIndex, Scope

MOST_TOKENS = 256
_UNRELATED = 0.2  # a cosine
_WRITTEN_AT_ONCE, _READ_AT_ONCE = 32, 4096


class PassageVectors:
    def __init__(self, index: PassageIndex, files: ModelFiles) -> None:
        self._index, self._encoder, stat = index, load_encoder(files), files.network.stat()
        self._model = text_key(f"{files.network} {stat.st_size}")
        self.lacking = index.count_unread(self._model)

    def update(self, progress: Progress) -> None:
        """An interrupted update keeps what it has done."""
        index, after, done = self._index, 0, 0
        if not self.lacking:
            return
        while batch := index.unread(self._model, after, _WRITTEN_AT_ONCE):
            with index.snapshot():
                texts = {key: index.as_read(key) for _, key in index.unread(self._model, after, _WRITTEN_AT_ONCE)}
            # One at a time, since 8-bit arithmetic makes a vector depend a little on the others in its batch.
            vectors = [self._encoder.encode([text], MOST_TOKENS).astype(np.float16) for text in texts.values()]
            index.add_vectors(self._model, zip(texts, map(np.ndarray.tobytes, vectors), strict=True))
            after, done = batch[-1][0], done + len(texts)
            progress("Reading passages for meaning", min(done, self.lacking), self.lacking)
        index.drop_unused_vectors()

    def nearest(self, question: str, scope: Scope, limit: int) -> list[int]:
        """The keys of the nearest passages."""
        return [key for _, key in heapq.nlargest(limit, self._related(question, scope))]

    def _related(self, question: str, scope: Scope) -> Iterator[tuple[float, int]]:
        wanted = self._encoder.encode([question])[0]
        for batch in batched(self._index.vectors(self._model, scope), lambda _: 1, _READ_AT_ONCE):
            keys, data = zip(*batch, strict=True)
            cosines = np.frombuffer(b"".join(data), np.float16).reshape(len(keys), -1).astype(np.float32) @ wanted
            yield from ((float(cosines[at]), keys[at]) for at in np.flatnonzero(cosines > _UNRELATED))
