"""How near a text is to a topic in meaning, by a sentence model run through ONNX Runtime."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from gossamer.focus.allowance import Allowance
from gossamer.focus.model_files import ModelFiles, ModelUnavailable
from gossamer.page.words import stop_words

Vectors = NDArray[np.float32]

_WORDS = re.compile(r"[A-Z]{2,12}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,19}")
_MOST_TOKENS = 96
# The model's time goes by the token, so a page may spend only so many.
_PASSAGE_TOKENS, _LINK_TOKENS = 32, 16
_WORDS_AT_FIRST, _WORDS_PER_PAGE = 1200, 2
_MOST_WORDS = 100_000
# Cosines at which a text begins to count, and counts in full. Single words are nearer to anything than passages are.
_PASSAGE_RANGE = (0.15, 0.55)
_LINK_RANGE = (0.0, 0.8)
_WORD_RANGE = (0.25, 0.75)


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # each worker has one core
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # both libraries raise bare exceptions from native code
            raise ModelUnavailable(str(files.network), "could not be loaded", error) from error
        self._inputs = [given.name for given in self._session.get_inputs()]

    def encode(self, texts: Sequence[str], most_tokens: int = _MOST_TOKENS) -> Vectors:
        """A unit vector for each text. Texts with equally many tokens run together, so nothing is padded."""
        by_length: dict[int, list[tuple[int, list[int]]]] = {}
        for place, text in enumerate(texts):
            ids = self._token_ids(text, most_tokens)
            by_length.setdefault(len(ids), []).append((place, ids))
        rows: dict[int, Vectors] = {}
        for alike in by_length.values():
            for start in range(0, len(alike), 128):
                places, batch = zip(*alike[start : start + 128], strict=True)
                rows.update(zip(places, self._run(np.array(batch, dtype=np.int64)), strict=True))
        vectors = np.stack([rows[place] for place in range(len(texts))])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)

    def _token_ids(self, text: str, most: int) -> list[int]:
        ids = list(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)
        return ids if len(ids) <= most else [*ids[: most - 1], ids[-1]]

    def _run(self, ids: NDArray[np.int64]) -> Vectors:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens: Vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return np.asarray(tokens.mean(axis=1), dtype=np.float32)


@lru_cache(maxsize=1)
def load_encoder(files: ModelFiles) -> Encoder:
    return Encoder(files)


class Meaning:
    """A page's opening and the best links are encoded whole. The others are too many, so their words are, each once."""

    def __init__(self, encoder: Encoder, topics: Sequence[str], languages: Sequence[str] = ()) -> None:
        self._encoder = encoder
        # They are as near to one topic as to any other.
        self._stop_words = frozenset().union(*map(stop_words, {"en", *languages}))
        self._topics = encoder.encode(topics)
        self._words: dict[str, list[float]] = {}
        self._allowance = Allowance(_WORDS_AT_FIRST, _WORDS_PER_PAGE)

    def of_passage(self, text: str) -> list[float]:
        """Nearness to each topic, from 0 to 1."""
        cosines = self._encoder.encode([text], _PASSAGE_TOKENS)[0] @ self._topics.T
        return list(map(float, _ramp(cosines, *_PASSAGE_RANGE)))

    def of_links(self, texts: Sequence[str]) -> Vectors:
        """A row for each link's text, and a column for each topic."""
        return _ramp(self._encoder.encode(texts, _LINK_TOKENS) @ self._topics.T, *_LINK_RANGE)

    def study(self, texts: Iterable[str]) -> None:
        """Encode those words of a page's links that are new, the earliest first."""
        if len(self._words) > _MOST_WORDS:
            self._words.clear()
        words = dict.fromkeys(map(str.lower, _WORDS.findall(" ".join(texts))))
        new = [word for word in words if word not in self._words and word not in self._stop_words]
        if new := new[: self._allowance.take(len(new), share=0.35)]:
            nearness = _ramp(self._encoder.encode(new) @ self._topics.T, *_WORD_RANGE)
            self._words.update(zip(new, nearness.tolist(), strict=True))

    def of_words(self, text: str, topic: int) -> float:
        """Nearness of a short text, from those of its words that were studied."""
        known = self._words
        best = sorted([known[word][topic] for word in set(map(str.lower, _WORDS.findall(text))) if word in known])
        return 0.7 * best[-1] + 0.3 * best[-min(2, len(best))] if best else 0.0


def _ramp(cosines: Vectors, low: float, high: float) -> Vectors:
    return np.clip((cosines - low) / (high - low), 0, 1)
