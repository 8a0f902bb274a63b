"""What a crawl has a ranking of its own for: one topic or entity, or a few of many."""

from collections.abc import Sequence

from gossamer.focus.columns import Column
from gossamer.focus.scoring import PageScore
from gossamer.focus.subjects import Match, Subjects
from gossamer.page.folding import FoldedText
from gossamer.page.names.entity import resource_key

MOST_INTERESTS = 8
COMBINATIONS = 256


class Interest:
    def __init__(self, subjects: Subjects, places: Sequence[int]) -> None:
        self._subjects, self._places = subjects, places
        self._members = [subjects.wanted[place] for place in places]
        self._topics = [topic for each in self._members if (topic := subjects.place_in_meaning(each)) is not None]
        self._keys = {each.key for each in self._members if each.key}
        self.weight = sum(each.weight for each in self._members)
        self.top_weight = max(each.weight for each in self._members)
        self.is_entity = all(each.is_entity for each in self._members)
        self.has_meaning = bool(self._topics)

    def in_page(self, page: PageScore) -> Match:
        return max(page.matches[each] for each in self._members)

    def could_match(self, texts: Sequence[str]) -> bool:
        """A quick test that most lists fail. An escape in a URL may hide anything."""
        return "%" in (whole := " ".join(texts)) or self._subjects.could_match(whole)

    def in_words(self, text: str) -> float:
        matches = self._subjects.of_each(text)
        return max([matches[place] for place in self._places]) if matches else 0.0

    def terms_in(self, text: str) -> int:
        """Which of its terms a matching text has, as a number below `COMBINATIONS`."""
        folded = FoldedText(text)
        return 1 + (sum(each.terms_in(folded) for each in self._members) - 1) % (COMBINATIONS - 1)

    def near_words(self, text: str) -> float:
        meaning = self._subjects.meaning
        return max([meaning.of_words(text, topic) for topic in self._topics]) if meaning and self._topics else 0.0

    def among(self, nearness: Column) -> Column:
        """Its own part of the model's answers about some links."""
        best: Column = nearness[:, self._topics].max(axis=1)
        return best

    def is_at(self, url: str) -> bool:
        """Whether the URL is a subject's own."""
        return bool(self._keys) and resource_key(url) in self._keys


def interests_of(subjects: Subjects) -> list[Interest]:
    """Each costs time on every page, so the lightest of very many subjects are ranked together."""
    places = sorted(range(len(subjects.wanted)), key=lambda place: -subjects.wanted[place].weight)
    alone, together = places[: MOST_INTERESTS - 1], places[MOST_INTERESTS - 1 :]
    return [Interest(subjects, group) for group in (*([place] for place in alone), together) if group]
