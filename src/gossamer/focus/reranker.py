"""How well a passage answers a question, by a model that reads both at once. Too slow for more than the best few."""

from functools import lru_cache

import numpy as np

from gossamer.focus.meaning import Encoder
from gossamer.focus.model_files import ModelFiles

_QUESTION_TOKENS, _PASSAGE_TOKENS = 64, 256


class Reranker(Encoder):
    def fit(self, question: str, passage: str) -> float:
        asked, told = self._token_ids(question, _QUESTION_TOKENS), self._token_ids(passage, _PASSAGE_TOKENS)[1:]
        given = {"input_ids": asked + told, "token_type_ids": [0] * len(asked) + [1] * len(told)}
        return float(
            self._session.run(None, {name: np.array([ids], np.int64) for name, ids in given.items()})[0].item()
        )


@lru_cache(maxsize=1)
def load_reranker(files: ModelFiles) -> Reranker:
    return Reranker(files)
