"""The page, or the anchor, that a broken link probably meant. Where two fit equally, neither is offered."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from difflib import SequenceMatcher
from itertools import islice
from urllib.parse import unquote

from gossamer.web.urls import origin_of, target_of

MAX_CANDIDATES = 100_000  # pages
_MOST_COMPARED = 500  # for one link
_ENDING = re.compile(r"(?:/index)?\.(?:[sx]?html?|php|aspx?|md)\W*$")
_NOT_WORD = re.compile(r"[\W_]+")
_FILLERS = frozenset({"a", "an", "and", "for", "my", "of", "our", "the", "to", "your"})
_NUMBERS = re.compile(r"\d+")


class Suggester:
    def __init__(self, pages: Iterable[tuple[str, str | None]]) -> None:
        """From the URLs and titles of pages that work."""
        self._by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_title: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._names_in: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for url, title in islice(pages, MAX_CANDIDATES):
            origin, folder, name = _parts(url)
            self._by_name[origin, name].append(url)
            known = self._names_in[origin, folder].setdefault(name, url)
            self._names_in[origin, folder][name] = min(known, url, key=lambda each: (len(each), each))
            if title and "?" not in url:
                self._by_title[origin, _plain(re.split(r"\s[-–—|·»]\s", title)[0])].append(url)

    def meant(self, url: str, text: str = "") -> str | None:
        """The same address spelt otherwise; that name in another folder; a slip; the link's words; or a rewording."""
        origin, folder, name = _parts(url)
        if not name:
            return None
        neighbours = self._names_in.get((origin, folder), {})
        if name in neighbours:
            return neighbours[name]
        namesakes = () if name.isdigit() else self._by_name.get((origin, name), ())
        if (moved := _nearest(url, namesakes)) and ("-" in name or _are_related(folder, _parts(moved)[1])):
            return moved
        if slip := _slip_for(name, neighbours):
            return neighbours[slip]
        titled = self._by_title.get((origin, _plain(text)), ()) if len(_plain(text)) > 3 else ()
        return titled[0] if len(titled) == 1 else _reworded(name, neighbours)


def meant_anchor(fragment: str, names: Collection[str]) -> str | None:
    wanted = _plain(unquote(fragment))
    spellings = {_plain(name): name for name in sorted(names)}
    return spellings.get(wanted if wanted in spellings else _slip_for(wanted, spellings) or "") if wanted else None


def _parts(url: str) -> tuple[str, str, str]:
    """The origin, folder and name, without what a writer gets wrong: case, punctuation and the ending."""
    path, mark, query = unquote(target_of(url)).lower().partition("?")
    *folders, name = [each for each in map(_plain, _ENDING.sub("", path).split("/")) if each] or [""]
    return origin_of(url), "/".join(folders), name + mark + query


def _are_related(folder: str, other: str) -> bool:
    """One word in common says little about two pages in quite different branches."""
    ours, theirs = folder.split("/"), other.split("/")
    return max(len(ours), len(theirs)) <= 2 or not set(ours).isdisjoint(theirs)


def _plain(text: str) -> str:
    return _NOT_WORD.sub("-", text.lower()).strip("-")


def _slip_for(name: str, names: Iterable[str]) -> str | None:
    """Another number makes another page, however alike the names are."""
    if not 4 <= len(name) <= 200:
        return None
    numbers = _NUMBERS.findall(name)
    alike = (each for each in names if abs(len(each) - len(name)) <= 2 and _NUMBERS.findall(each) == numbers)
    near = islice((each for each in alike if len(set(each) ^ set(name)) <= 4), _MOST_COMPARED)
    return _nearest(name, [each for each in near if _is_slip(name, each)])


def _is_slip(one: str, other: str) -> bool:
    """A letter added, dropped, replaced or out of place; in a long name, also two added or dropped."""
    steps = [step for step in SequenceMatcher(None, one, other).get_opcodes() if step[0] != "equal"]
    changed = sum(max(end - start, its_end - its_start) for _, start, end, its_start, its_end in steps)
    is_short_by_two = len(one) >= 8 and abs(len(one) - len(other)) == 2 and one[0] == other[0]
    return changed <= 1 + (is_short_by_two or sorted(one) == sorted(other))


def _reworded(name: str, urls: Mapping[str, str]) -> str | None:
    """The only URL whose name is this one with more at its end, or with a word such as "the"; or the reverse."""
    if len(urls) > _MOST_COMPARED:
        return None
    fitting = [url for each, url in urls.items() if _extends(*sorted((name, each), key=len))]
    return fitting[0] if len(fitting) == 1 else None


def _extends(short: str, long: str) -> bool:
    if len(short) < 5 or "?" in long or _NUMBERS.findall(short) != _NUMBERS.findall(long):
        return False
    if long.startswith(short):
        return len(long) <= 2 * len(short) + 1 and long.count("-") <= short.count("-") + 1
    return short.split("-") == [word for word in long.split("-") if word not in _FILLERS]


def _nearest(wanted: str, candidates: Collection[str]) -> str | None:
    if not 0 < len(candidates) <= _MOST_COMPARED:
        return None
    ranked = sorted(((SequenceMatcher(None, wanted, each).ratio(), each) for each in candidates), reverse=True)
    return ranked[0][1] if len(ranked) == 1 or ranked[0][0] > ranked[1][0] else None
