"""Rank passages by words and by meaning, fuse the two, and let a second model judge the best once more."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Literal

from gossamer.errors import GossamerError, require_extra
from gossamer.focus import model_files
from gossamer.focus.model_files import ModelFiles, ModelUnavailable
from gossamer.offline.analyser import Analyser
from gossamer.output.wording import counted
from gossamer.reports.passages.index import PassageIndex, Scope

if TYPE_CHECKING:
    from gossamer.focus.reranker import Reranker
    from gossamer.reports.passages.vectors import PassageVectors

Choice = Literal["auto", "words", "meaning"]

CANDIDATES = 1000  # of each ranking
JUDGED = 30
_DAMPING = 10  # the larger, the less a first place counts above a tenth
_WORDS_BESIDE_MEANING = 0.5  # the weight of their vote
_SAME_SECTION = 0.8  # of its score is left to a passage for each better one of its section
_READ_IN_A_REQUEST = 200  # passages
_MOSTLY = 0.8


class Ranking:
    """`name` says what it goes by, and `notes` why it is not more."""

    def __init__(self, analyser: Analyser, index: PassageIndex, choice: Choice) -> None:
        self._analyser, self._index = analyser, index
        self._vectors: PassageVectors | None = None
        self._judge: Reranker | None = None
        self.notes: list[str] = []
        if choice == "meaning":
            require_extra("semantic", "--ranking meaning", *model_files.MODULES)
        self.lack = lack = None if choice == "words" else self._load()
        if lack:
            if choice == "meaning" and not self._vectors:
                raise GossamerError(f"Cannot rank by meaning: {lack}.")
            self.notes.append(f"{'Not reranked' if self._vectors else 'Ranked by words alone'}: {lack}.")
        self.name = "meaning" if self._vectors else "words"

    @property
    def account(self) -> str | None:
        if self._vectors:
            return f"Ranked by words and by meaning{', then reranked' * bool(self._judge)}."
        return None if self.notes else "Ranked by words alone."

    def _load(self) -> str | None:
        """Returns what is lacking."""
        if not (name := model_files.chosen_model(is_english=self._index.english_share() >= _MOSTLY)):
            if not model_files.is_wanted():
                return f"{model_files.VARIABLE} is none"
            return "meaning needs the extra `semantic`"
        from gossamer.focus.reranker import load_reranker
        from gossamer.reports.passages.vectors import PassageVectors

        try:
            vectors = PassageVectors(self._index, self._located(name))
            if not self._analyser.refresh and vectors.lacking > _READ_IN_A_REQUEST:
                lacking = counted(vectors.lacking, "passage")
                return f"the model has yet to read {lacking}, and does so in the background"
            vectors.update(self._analyser.progress)
            self._vectors = vectors
            if name == model_files.DEFAULT_MODEL:  # the second model knows only English
                self._judge = load_reranker(self._located(model_files.RERANKER))
        except ModelUnavailable as problem:
            return str(problem)
        return None

    def _located(self, name: str) -> ModelFiles:
        return model_files.locate(name, download=self._analyser.refresh)

    def best(self, question: str, expression: str, scope: Scope) -> list[tuple[int, float]]:
        """The keys of passages with their scores, best first."""
        scores: defaultdict[int, float] = defaultdict(float)

        def vote(keys: list[int], weight: float = 1) -> None:
            for place, key in enumerate(keys):
                scores[key] += weight * _DAMPING / (_DAMPING + place)

        def in_order() -> list[int]:
            return sorted(scores, key=lambda key: -scores[key])

        vote(self._index.by_words(expression, scope, CANDIDATES), _WORDS_BESIDE_MEANING if self._vectors else 1)
        if self._vectors:
            vote(self._vectors.nearest(question, scope, CANDIDATES))
        if judge := self._judge:
            vote(sorted(in_order()[:JUDGED], key=lambda key: -judge.fit(question, self._index.as_read(key))))
        better: Counter[int] = Counter()
        for key in in_order():
            scores[key] *= _SAME_SECTION ** better[section := self._index.section_of(key)]
            better[section] += 1
        return [(key, scores[key]) for key in in_order()]
