"""Where a crawl's pages mention each name, by the matcher that steers crawls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gossamer.offline.analyser import Analyser
from gossamer.output.wording import counted
from gossamer.page.folding import FoldedText
from gossamer.page.names.person import Form, Sighting
from gossamer.reports.entities.choosing import MOST_CANDIDATES, Candidates
from gossamer.reports.entities.names import Named, Names, named_in
from gossamer.reports.entities.passages import Passages
from gossamer.reports.entities.reading import LONGEST_TEXT, NAMES, PageNames

PASSAGES = 20  # that are listed of one page
_MOST_NAMESAKES = 50


class Mentioned(NamedTuple):
    """One name on one page."""

    times: int
    places: list[int]  # in the page's passages; none if only its title or markup has the name


class PageMentions(NamedTuple):
    url: str
    title: str
    passages: Passages
    names: dict[Named, Mentioned]

    def passages_of(self, named: Named, most: int) -> list[str]:
        """One for each block, or else the title if that has the name."""
        places = {self.passages.line_of(place): place for place in reversed(self.names[named].places)}
        found = [self.passages.around(places[line]) for line in sorted(places)[:most]]
        return found or [self.title] * bool(named.entity.find(FoldedText(self.title)))


class Mentions:
    """Iterate for the pages that mention any name. By default these are the spec's, and all that the crawl met."""

    def __init__(self, analyser: Analyser, only: Sequence[Named] | None = None) -> None:
        self._analyser, self._only, self._cut_pages = analyser, only, 0

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(lambda: (page for _, _, page in self._analyser.results(NAMES)))

    @cached_property
    def names(self) -> Names:
        names = Names(named_in(self._analyser.reader.folder.spec()) if self._only is None else self._only)
        for met in self._candidates.names():
            names.meet(met, may_add=self._only is None)
        for named in names.all:
            named.uri = named.uri or self._candidates.uri_of(named.name)
        return names

    def __iter__(self) -> Iterator[PageMentions]:
        self._cut_pages = 0
        for _, url, page in self._analyser.results(NAMES):
            self._cut_pages += page.is_cut
            if (found := self._on(url, page)).names:
                yield found

    def _on(self, url: str, page: PageNames) -> PageMentions:
        passages, title = Passages(page.text), FoldedText(page.title)
        declared = dict.fromkeys(filter(None, map(self.names.declared_as, page.declared)))
        spotted = dict.fromkeys(filter(None, (self.names.spelt(each.name) for each in page.spotted)))
        found = {}
        likely = self.names.maybe_in(passages.folded, title) | declared | spotted
        namesakes = Counter(start for named in likely for start in named.entity.starts)
        for named in likely:
            known = named in declared
            in_title = named.entity.find(title, known=known)
            if named.is_asked_for or all(namesakes[start] <= _MOST_NAMESAKES for start in named.entity.starts):
                in_text = named.entity.find(passages.folded, known=known or any(each.is_full for each in in_title))
            else:  # each of them would look at every use of the surname
                in_text = named.entity.find_as_spelt(passages.folded)
            if not named.is_asked_for:
                in_title, in_text = _written_as(named, in_title, title), _written_as(named, in_text, passages.folded)
                # Among thousands of names, "Dr Smith" alone would fit several, and so may "J. Smith".
                known |= any(each.form is Form.FULL or named in spotted for each in (*in_title, *in_text))
            if known or (named.is_asked_for and (in_title or in_text)):
                found[named] = Mentioned(len(in_text) or 1, [each.start for each in in_text])
        return PageMentions(url, page.title, passages, found)

    def left_out(self) -> list[str]:
        notes = [str(unread)] if (unread := self._analyser.unreadable()) else []
        if self._cut_pages:
            notes.append(
                f"Of {counted(self._cut_pages, 'page')}, only the first {LONGEST_TEXT:,} characters were read."
            )
        if self._only is None and self._candidates.is_cut:
            notes.append(f"Only the first {MOST_CANDIDATES:,} possible names were looked at. Ask for others by name.")
        if failed := self._analyser.failures(NAMES):
            notes.append(f"{counted(len(failed), 'page')} could not be read, such as {failed[0][0]}: {failed[0][1]}")
        return notes


def _written_as(named: Named, found: list[Sighting], text: FoldedText) -> list[Sighting]:
    """An unasked name may be a word too, as Reading is. A login such as admin counts only in the markup."""
    return [each for each in found if not (named.name.islower() or text.cased[each.start : each.end].islower())]
