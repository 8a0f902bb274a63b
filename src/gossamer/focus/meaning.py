"""How near a text is to a topic in meaning, by a sentence model run through ONNX Runtime."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from gossamer.focus.model_files import ModelFiles, ModelUnavailable

Vectors = NDArray[np.float32]

_WORDS = re.compile(r"[A-Z]{2,12}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,19}")
_MOST_TOKENS = 96
_NEW_WORDS_PER_PAGE = 1500
_MOST_WORDS = 100_000
# Cosines at which a text begins to count, and counts in full. Single words are nearer to anything than passages are.
_PASSAGE_RANGE = (0.15, 0.55)
_WORD_RANGE = (0.3, 0.7)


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
    """A page's opening is encoded whole. Links are too many for that, so their words are encoded, each once."""

    def __init__(self, encoder: Encoder, topics: Sequence[str], weights: Sequence[float]) -> None:
        self._encoder, self._weights = encoder, np.array(weights)
        self._topics = encoder.encode(topics)
        self._words: dict[str, float] = {}

    def of_passage(self, text: str) -> list[float]:
        """Nearness to each topic, from 0 to 1."""
        return list(map(float, _ramp(self._encoder.encode([text])[0] @ self._topics.T, *_PASSAGE_RANGE)))

    def study(self, texts: Iterable[str]) -> None:
        """Encode the words of these texts that are new, the earliest first."""
        if len(self._words) > _MOST_WORDS:
            self._words.clear()
        words = dict.fromkeys(map(str.lower, _WORDS.findall(" ".join(texts))))
        if new := [word for word in words if word not in self._words][:_NEW_WORDS_PER_PAGE]:
            nearness = _ramp(self._encoder.encode(new) @ self._topics.T, *_WORD_RANGE) * self._weights
            self._words.update(zip(new, nearness.max(axis=1).tolist(), strict=True))

    def of_words(self, text: str) -> float:
        """Nearness of a short text, from those of its words that were studied."""
        known = self._words.get
        best = sorted((known(word, 0.0) for word in set(map(str.lower, _WORDS.findall(text)))), reverse=True)
        return 0.7 * best[0] + 0.3 * best[min(1, len(best) - 1)] if best else 0.0


def _ramp(cosines: Vectors, low: float, high: float) -> Vectors:
    return np.clip((cosines - low) / (high - low), 0, 1)
