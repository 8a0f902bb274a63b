"""The names of a crawl: those asked for, and those that it met, each once however it is spelt."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from gossamer.page.folding import FoldedText
from gossamer.page.names.entity import Entity, resource_key
from gossamer.page.names.markup import Declared
from gossamer.page.names.vocabulary import GENERATIONS, HONORIFICS, LEGAL_FORMS
from gossamer.page.words import is_unspaced
from gossamer.spec.model import CrawlSpec

_WORD = re.compile(r"[^\W_]+")
_AROUND_A_NAME = GENERATIONS | HONORIFICS | LEGAL_FORMS | {"the"}


@dataclass(eq=False)
class Named:
    name: str
    uri: str | None = None
    kind: str | None = None
    aliases: list[str] = field(default_factory=list)
    is_asked_for: bool = False  # by the spec or the caller

    @cached_property
    def entity(self) -> Entity:
        return Entity(self.name, self.aliases)

    @cached_property
    def first_word(self) -> str:
        """What tells it from its namesakes at a glance; empty if it has other spellings."""
        words = [word for word in _WORD.findall(self.name.lower()) if word not in _AROUND_A_NAME]
        is_plain = words and words[0][1:] and words[0].isascii() and not (self.is_asked_for or self.aliases)
        return words[0] if is_plain else ""

    def is_called(self, text: FoldedText) -> bool:
        """Whether the whole of that name is a form of this one."""
        for found in self.entity.find(text)[:1]:
            rest = _WORD.findall(f"{text.lower[: found.start]} {text.lower[found.end :]}")
            return found.is_full and _AROUND_A_NAME.issuperset(rest)
        return False


def named_in(spec: CrawlSpec) -> list[Named]:
    wanted = spec.online_analysis_config.entity_preferences
    return [Named(each.name, each.entity_uri, None, list(each.aliases), is_asked_for=True) for each in wanted]


class Names:
    def __init__(self, asked_for: Iterable[Named]) -> None:
        self.all: list[Named] = []
        self._by_word: defaultdict[str, dict[Named, None]] = defaultdict(dict)
        self._unspaced: dict[Named, None] = {}  # a text's words do not lead to these
        self._by_uri: dict[str, Named] = {}
        self._by_name: dict[str, Named] = {}
        for named in asked_for:
            self.all.append(named)
            self._index(named)

    def _index(self, named: Named) -> None:
        if named.uri:
            self._by_uri.setdefault(_key(named.uri), named)
        for start in named.entity.starts:
            words = _WORD.findall(start)
            (self._by_word[max(words, key=len)] if words and not is_unspaced(start) else self._unspaced)[named] = None

    def _sharing(self, words: set[str]) -> dict[Named, None]:
        found = {named: None for word in sorted(words & self._by_word.keys()) for named in self._by_word[word]}
        return found | self._unspaced

    def maybe_in(self, *texts: FoldedText) -> dict[Named, None]:
        """Those that the texts could have in full. A large crawl has thousands of one surname."""
        words = _words_of(*texts)
        return {named: None for named in self._sharing(words) if not named.first_word or named.first_word in words}

    def called(self, name: str) -> Iterator[Named]:
        words = _words_of(text := FoldedText(name))
        likely = (each for each in self._sharing(words) if {each.first_word, each.first_word[:1]} & {"", *words})
        return (named for named in likely if named.is_called(text))

    def with_uri(self, uri: str | None) -> Named | None:
        return self._by_uri.get(_key(uri)) if uri else None

    def spelt(self, name: str) -> Named | None:
        return self._by_name.get(name)

    def declared_as(self, declared: Declared) -> Named | None:
        return self.with_uri(declared.uri) or self.spelt(declared.name)

    def meet(self, met: Declared, *, may_add: bool) -> None:
        """Take it for a name that is known, or else add it."""
        named = self.declared_as(met)
        if named and met.kind is not None and named not in self.called(met.name):
            named.aliases.append(met.name)
            vars(named).pop("entity")
            vars(named).pop("first_word", None)
        if not named and (fitting := list(self.called(met.name))):
            named = fitting[0] if len(fitting) == 1 or fitting[0].is_asked_for else None
        if not named:
            if not may_add:
                return
            self.all.append(named := Named(met.name))
        named.uri, named.kind = named.uri or met.uri, named.kind or met.kind or None
        self._by_name[met.name] = named
        self._index(named)


def _words_of(*texts: FoldedText) -> set[str]:
    words = {word for text in texts for word in _WORD.findall(text.lower if text.lower.isascii() else _apart(text))}
    return words | {word[:-1] for word in words if word[-1] == "s"}  # a possessive in German


def _apart(text: FoldedText) -> str:
    """Japanese, for one, puts no space around a name in Latin letters."""
    return text.lower.translate({ord(letter): " " for letter in set(text.lower) if is_unspaced(letter)})


def _key(uri: str) -> str:
    """In markup, one page's fragments often stand for different people."""
    return resource_key(uri) + uri[uri.find("#") :] * ("#" in uri)
