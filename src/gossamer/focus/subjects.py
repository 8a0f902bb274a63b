"""How much a page, or the few words of a link, is about the spec's topics and entities."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from gossamer.focus.likeness import Dislike, Likeness
from gossamer.focus.model_files import ModelUnavailable, locate, wanted_model
from gossamer.focus.outline import Outline
from gossamer.focus.terms import Wording, is_uri, topic_phrase
from gossamer.page.folding import FoldedText
from gossamer.page.names.entity import Entity, resource_key
from gossamer.spec.model import CrawlSpec

if TYPE_CHECKING:
    from gossamer.focus.meaning import Meaning

# What one occurrence is worth in each place, and the most that the rest of the text can give.
_TITLE, _OPENING, _TEXT = 0.75, 0.5, 0.85
_IN_LINK = 0.25
_OPENING_LENGTH = 300
_LINK_TO_URI = 0.6
_EXCLUDING = 0.5
_CODE = re.compile(r"(?:topic|entity) [A-Za-z]{0,2}\d+")
_REMEMBERED = 20_000


class Match(NamedTuple):
    """Of a page with one subject, from 0 to 1."""

    score: float
    words: float  # weighed by their rarity
    meaning: float  # -1 if the model has no say

    @property
    def telling(self) -> float:
        """The score as steering sees it."""
        return _with_meaning(self.words, max(self.meaning, 0))


def _with_meaning(words: float, meaning: float) -> float:
    return 1 - (1 - words) * (1 - 0.8 * meaning)


class Places(NamedTuple):
    title: FoldedText
    opening: FoldedText
    text: FoldedText
    linked: Callable[[], FoldedText]  # seldom needed

    def strength(self, count: Callable[[FoldedText], float]) -> float:
        """From 0 to 1. A longer text needs more occurrences."""
        in_text = count(self.text)
        if in_text:
            in_text -= (1 - _IN_LINK) * min(count(self.linked()), in_text)
        density = in_text / (in_text + 1.5 + len(self.text.lower) / 4000)
        title, opening = min(count(self.title), 1), min(count(self.opening), 1)
        return 1 - (1 - _TITLE * title) * (1 - _OPENING * opening) * (1 - _TEXT * density)

    def strength_of(self, entity: Entity) -> float:
        """A surname alone counts in the title if the text has the name, and in the text if the title has."""
        in_title, in_text = entity.mentions(self.title), entity.mentions(self.text)
        if not (in_title or in_text or entity.mentions(self.opening)):
            return 0.0
        return self.strength(lambda text: 2 * entity.mentions(text, (in_text if text is self.title else in_title) >= 1))


class Subject:
    """A topic or an entity."""

    dislike: Dislike | None = None

    def __init__(self, label: str, weight: float, uri: str | None, finder: Wording | Likeness | Entity) -> None:
        self.label, self.weight, self._finder = label, weight, finder
        self.key, self.is_entity = resource_key(uri) if uri else None, isinstance(finder, Entity)
        # No text matches without holding one of these.
        self.starts = finder.starts if isinstance(finder, Entity) else [term.least for term in finder.terms]

    def in_page(self, places: Places) -> tuple[float, float]:
        """For the score, and for steering."""
        if isinstance(self._finder, Entity):
            match = places.strength_of(self._finder)
            return match, match
        match = self._finder.combine(strengths := [places.strength(term.count) for term in self._finder.terms])
        if isinstance(self._finder, Likeness):
            return match**2, match**2  # most pages have one of so many terms
        return match, self._finder.weigh(strengths)

    def in_words(self, text: FoldedText) -> float:
        match = self._in_words(text)
        return match * self.dislike.share_left(self.dislike.in_words(text)) if match and self.dislike else match

    def _in_words(self, text: FoldedText) -> float:
        if isinstance(self._finder, Likeness):
            return self._finder.in_words(text)
        if isinstance(self._finder, Entity):
            return min(self._finder.mentions(text), 1)
        counts = [term.count_in_link(text) for term in self._finder.terms]
        return self._finder.weigh([0.9 * min(count, 1) for count in counts]) if any(counts) else 0.0

    def terms_in(self, text: FoldedText) -> int:
        """A bit for each of its terms that the text has."""
        if isinstance(self._finder, Entity):
            return 1 if self._finder.mentions(text) >= 1 else 2
        return sum(1 << place for place, term in enumerate(self._finder.terms) if term.count(text))


def _wanted_words(spec: CrawlSpec) -> list[str]:
    config = spec.online_analysis_config
    return [
        *(topic_phrase(topic.topic_identifier) for topic in config.topic_preferences if topic.weight),
        *(term for example in config.examples if example.weight for term in example.terms),
        *(entity.name for entity in config.entity_preferences if entity.weight),
    ]


class Subjects:
    def __init__(self, spec: CrawlSpec) -> None:
        config = spec.online_analysis_config
        languages = [p.language_identifier.partition("-")[0].lower() for p in spec.html_crawl_spec.language_preferences]
        self._spec, self._all, self._phrases = spec, [], []
        for topic in config.topic_preferences:
            name, phrase = topic.topic_identifier, topic_phrase(topic.topic_identifier)
            uri = name if is_uri(name) else None
            self._all.append(Subject(f"topic {phrase}", topic.weight, uri, Wording(phrase, languages)))
            self._phrases.append(phrase)
        liked = [example for example in config.examples if example.weight]
        unliked = [*config.counter_examples, *(example for example in config.examples if not example.weight)]
        if (likeness := Likeness(liked, languages, unliked)).terms:
            self._all.append(Subject(f"topic like {likeness.phrase}", max(e.weight for e in liked), None, likeness))
            self._phrases.append(likeness.phrase)
        for entity in config.entity_preferences:
            finder = Entity(entity.name, entity.aliases)
            self._all.append(Subject(f"entity {entity.name}", entity.weight, entity.entity_uri, finder))
        self._dislike = Dislike(unliked, languages, _wanted_words(spec)) if unliked else None
        for subject in self._all:
            subject.dislike = self._dislike
        self.top_weight = max((subject.weight for subject in self._all), default=0.0)
        self.wanted = [subject for subject in self._all if subject.weight]
        starts = [re.escape(start) for subject in self.wanted for start in subject.starts]
        self._find_start = re.compile("|".join(starts) or "(?!)").search
        self._languages = languages
        self._remembered: dict[str, list[float]] = {}
        self.meaning: Meaning | None = None

    def __bool__(self) -> bool:
        return bool(self._all or self._dislike)

    @property
    def nameless(self) -> list[str]:
        """Labels of those whose URI ends in a code, such as Wikidata's Q42, and so holds no words to look for."""
        return [subject.label for subject in self._all if subject.key and _CODE.fullmatch(subject.label)]

    def load_model(self, warn: Callable[[str], None], *, download: bool = False) -> None:
        name = wanted_model(self._spec) if self.top_weight else None
        if name is None:
            return
        from gossamer.focus.meaning import Meaning, load_encoder

        try:
            self.meaning = Meaning(load_encoder(locate(name, download=download)), self._phrases, self._languages)
        except ModelUnavailable as problem:
            warn(f"Topics are matched by their words only: {problem}.")

    def _share_left(self, places: Places, parts: dict[str, float]) -> float:
        if not (dislike := self._dislike):
            return 1.0
        kept = dislike.share_left(dislike.combine(places.strength(term.count) for term in dislike.terms))
        parts[f"unlike {dislike.phrase}"] = kept
        return kept

    def place_in_meaning(self, subject: Subject) -> int | None:
        """Its column in the model's answers, if it has one."""
        place = self._all.index(subject)
        return place if self.meaning and place < len(self._phrases) else None

    def of_page(self, outline: Outline, links: Iterable[str], parts: dict[str, float]) -> dict[Subject, Match]:
        """How the page matches each wanted subject. Its subject score, and the parts of that, go into `parts`."""
        opening = f"{outline.trail}\n{outline.text[:_OPENING_LENGTH]}"
        places = Places(FoldedText(outline.title), FoldedText(opening), FoldedText(outline.text), outline.linked_text)
        nearness = self.meaning.of_passage(outline.passage) if self.meaning else []
        linked = {resource_key(link) for link in links} if any(subject.key for subject in self._all) else set()
        missed, excluded, matches = 1.0, False, {}
        kept = self._share_left(places, parts)
        for place, subject in enumerate(self._all):
            match, words = subject.in_page(places)
            if subject.key in linked:
                match, words = (1 - (1 - each) * (1 - _LINK_TO_URI) for each in (match, words))
            parts[subject.label] = match
            excluded |= not subject.weight and match >= _EXCLUDING
            if place < len(nearness) and subject.weight:
                parts[subject.label.replace("topic", "meaning", 1)] = nearness[place]
                match = _with_meaning(match, nearness[place])
            match *= kept
            missed *= 1 - subject.weight * match
            matches[subject] = Match(match, words * kept, kept * nearness[place] if place < len(nearness) else -1.0)
        parts["subject"] = 0.0 if excluded else 1 - missed if self.top_weight else kept
        return {subject: Match(0.0, 0.0, 0.0) if excluded else matches[subject] for subject in self.wanted}

    def could_match(self, text: str) -> bool:
        """A quick test that most texts fail."""
        return self._find_start(text.lower() if text.isascii() else FoldedText(text).lower) is not None

    def of_each(self, text: str) -> Sequence[float]:
        """The match of a link's text or address with each wanted subject; empty if it matches none."""
        if not self.could_match(text):
            return ()
        matches = self._remembered.get(text)
        if matches is None:
            if len(self._remembered) * len(self.wanted) >= _REMEMBERED:
                self._remembered.clear()
            folded = FoldedText(text)
            matches = self._remembered[text] = [subject.in_words(folded) for subject in self.wanted]
        return matches

    def of_words(self, text: str) -> float:
        """The best of those, from 0 to 1 whatever the scale of the weights."""
        pairs = zip(self.of_each(text), self.wanted, strict=False)
        return max((match * subject.weight / self.top_weight for match, subject in pairs), default=0.0)


def address_words(url: str) -> str:
    path = url[url.find("/", 8) :][-200:]
    return unquote(path) if "%" in path else path
