"""Which of the capitalised runs in a crawl are names. A word that the crawl also writes in lower case is seldom one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from gossamer.page.names.markup import ORGANISATION, PERSON, PLACE, Declared
from gossamer.page.names.vocabulary import PARTICLES, is_everyday
from gossamer.reports.entities.reading import PageNames

MOST_CANDIDATES = 200_000
_WORDS = re.compile(r"[^\W\d_]{2,}")
_RARELY = 0.25  # so often, a name may also be someone's login


class Candidates:
    def __init__(self, pages: Callable[[], Iterable[PageNames]]) -> None:
        self.is_cut = False
        self._pages: Counter[str] = Counter()
        self._kinds: dict[str, str] = {}
        self._sure: set[str] = set()
        self._uris: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._languages: defaultdict[str, set[str | None]] = defaultdict(set)
        for page in pages():
            self._add(page)
        wanted = {word for name in self._pages for word in (*_words(name), _first(name))}
        self._ordinary = Counter((page.language, word) for page in pages() for word in page.ordinary if word in wanted)

    def _add(self, page: PageNames) -> None:
        linked = [(name, "", False) for name, kind, _ in page.declared if kind is None and _is_capitalised(name)]
        declared = [(name, kind, True) for name, kind, _ in page.declared if kind is not None]
        names = {}
        for name, kind, is_sure in (*declared, *page.spotted, *linked):
            if len(self._pages) >= MOST_CANDIDATES and name not in self._pages:
                self.is_cut = True
                continue
            names[name] = 1
            self._languages[name].add(page.language)
            if kind and (name not in self._kinds or (is_sure and name not in self._sure)):
                self._kinds[name] = kind
            if is_sure:
                self._sure.add(name)
        self._pages.update(names)
        for name, _, uri in page.declared:
            if uri:
                self._uris[name][uri] += 1

    def uri_of(self, name: str) -> str | None:
        return self._uris[name].most_common(1)[0][0] if name in self._uris else None

    def names(self) -> list[Declared]:
        """Those on most pages first, but "J. Smith" after any John and Jane that it may stand for."""
        ranked = sorted(self._pages, key=lambda name: (name[1:2] == ".", -self._pages[name], len(name), name))
        return [Declared(name, self._kinds.get(name), self.uri_of(name)) for name in ranked if self._is_name(name)]

    def _is_name(self, name: str) -> bool:
        ends = (name.split(" ", cut)[-1] for cut in range(1, name.count(" ")))
        if self._kinds.get(name) != PERSON and any(self._pages[end] > self._pages[name] for end in ends):
            return False  # a commoner name, with the words that stood before it
        if name in self._sure:
            return True
        words, kind = _words(name), self._kinds.get(name)
        if not words:
            return False

        def is_ordinary(word: str, language: str | None) -> bool:
            # Translated sites keep English terms.
            uses = max(self._ordinary[each, word] for each in (language, "en", None))
            return uses >= (_RARELY if word.islower() else 1) * self._pages[name] or is_everyday(word)

        languages = self._languages[name]
        if kind in (ORGANISATION, PLACE):
            return any(not is_ordinary(word, each) for word in words for each in languages)
        return any(not any(is_ordinary(word, each) for word in (*words, _first(name))) for each in languages)


def _first(name: str) -> str:
    return name.partition(" ")[0]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name) if word not in PARTICLES]


def _is_capitalised(text: str) -> bool:
    words = [word for word in text.split() if word not in PARTICLES and word not in ("of", "for")]
    return 0 < len(words) <= 5 and all(word[0].isupper() for word in words) and not any(map(str.isdigit, text))
