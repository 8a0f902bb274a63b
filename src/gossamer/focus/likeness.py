"""A topic that is defined by examples, and what counter-examples take from a score."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gossamer.focus.terms import Term, stemmers_of
from gossamer.page.folding import FoldedText
from gossamer.page.words import split_words
from gossamer.spec.model import ExamplePreference

_USED, _NAMED = 12, 4
_FADING = 0.12  # of a term's worth, with each place in its list
_BEST_TERM = 0.65  # what the most telling term gives alone
_COUNTERED = 0.6  # a term that a counter-example has too, as both kinds of jaguar do, still says something
_HARMLESS, _RULED_OUT = 0.45, 0.85


class Likeness:
    """The key terms of some pages. Those that several share count most."""

    def __init__(
        self,
        examples: Sequence[ExamplePreference],
        languages: Sequence[str],
        against: Sequence[ExamplePreference] = (),
        spared: Iterable[str] = (),
    ) -> None:
        stemmers = stemmers_of(languages)
        stem_of, spellings, worth = stemmers[-1].stemWord, dict[str, str](), defaultdict[str, float](float)
        for pages, sign in ((examples, 1.0), (against, -_COUNTERED)):
            weights = [page.weight or 1.0 for page in pages]
            for page, weight in zip(pages, weights, strict=True):
                for rank, term in enumerate(page.terms):
                    word = FoldedText(term).lower.strip()
                    spellings.setdefault(stem := stem_of(word), word)
                    worth[stem] += sign * weight / sum(weights) / (1 + _FADING * rank)
        left_out = {"", *map(stem_of, split_words(FoldedText(" ".join(spared)).lower))}
        best = sorted((stem for stem in worth if worth[stem] > 0 and stem not in left_out), key=lambda s: -worth[s])
        self.terms = [Term(spellings[stem], stemmers) for stem in best[:_USED]]
        self._shares = [_BEST_TERM * (worth[stem] / worth[best[0]]) ** 2 for stem in best[:_USED]]

    @property
    def phrase(self) -> str:
        """For labels, and for the model."""
        return ", ".join(term.word for term in self.terms[:_NAMED])

    def combine(self, strengths: Iterable[float]) -> float:
        missed = 1.0
        for share, strength in zip(self._shares, strengths, strict=True):
            missed *= 1 - share * strength
        return 1 - missed

    def in_words(self, text: FoldedText) -> float:
        return self.combine(min(term.count(text), 1) for term in self.terms)


class Dislike(Likeness):
    """What the counter-examples have, and nothing that is wanted has."""

    def __init__(self, examples: Sequence[ExamplePreference], languages: Sequence[str], wanted: Iterable[str]) -> None:
        super().__init__(examples, languages, spared=wanted)
        self._weight = max(example.weight or 1.0 for example in examples)

    def share_left(self, match: float) -> float:
        """What a page or a link keeps of its match. To have a few words in common costs nothing."""
        return 1 - self._weight * min(1.0, max(0.0, (match - _HARMLESS) / (_RULED_OUT - _HARMLESS)))
