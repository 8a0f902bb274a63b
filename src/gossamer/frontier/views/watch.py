"""Learns which shapes of URL give new content, and which only another view: revisions, sort orders, print views.

A URL's looks can make it wait, but only the pages of its shape can have it skipped. One fruitful page undoes that.
"""

import re
from enum import Enum
from typing import TYPE_CHECKING

from gossamer.bounded import BoundedDict
from gossamer.frontier.roles import is_aside, is_known_view
from gossamer.frontier.scope import site_of
from gossamer.frontier.url_table import UrlTable
from gossamer.frontier.views.comparing import Comparer, showing
from gossamer.frontier.views.evidence import ShapeTable, is_barren, is_sampled
from gossamer.frontier.views.shapes import originals, shape_of, unversioned
from gossamer.reasons import Reason, Why
from gossamer.store.rows import Capture, Found, Outcome, Purpose, ShapeRow, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.charsets import media_type
from gossamer.web.urls import pairs_of, target_of

if TYPE_CHECKING:
    from gossamer.web.html import PageReading

# The barren pages in a row that have a shape skipped, and those that make it wait.
PATIENCE, PATIENCE_WITH_A_KNOWN_VIEW, DOUBT = 8, 4, 2
_EARLY_SAMPLES = (2, 4, 9, 12, 22, 29)  # a shape's first pages may be alike by chance; at odd steps, to miss no period
_TRUSTED = 16  # after so many fruitful pages, only one in _READ_ONE_IN is read until one is barren
_READ_ONE_IN = 16
_LINKS_WEIGHED = 200
_WAY_BACK = 20
_VERSIONED = 10_000
_IN_THE_CRAWL = (Outcome.QUEUED, Outcome.FETCHED)
_VOUCHED_FOR = Found.SEED | Found.LISTED | Found.POSTED | Found.CHOSEN
_HOME = re.compile(r"/(?:index\.\w+)?")
_PAGE_NUMBER = re.compile(r"/(?:page|seite|pagina)[/_-]?\{n\}")


class Turn(Enum):
    NOW = 1
    LATER = 2


class ViewWatch:
    def __init__(self, store: ShardWriter, urls: UrlTable, table: ShapeTable, comparer: Comparer) -> None:
        self._store, self._urls, self._table, self._comparer = store, urls, table, comparer
        self._versions: BoundedDict[str, int] = BoundedDict(_VERSIONED)  # the URL of each thing's first revision

    def _is_first_version(self, url: str) -> bool:
        """Whatever its shape has shown, one revision of each thing is content."""
        if (thing := unversioned(url)) is None or is_known_view(target_of(url)):
            return False
        forms = [thing, *(plainer[0] for plainer in originals(thing).values() if "?" in thing)]
        return not any(form in self._versions for form in forms) and not self._known(forms)

    def _shapes(self, url: str) -> tuple[ShapeRow | None, dict[str, list[str]]]:
        """The URL's own shape if that could be one of views, and its originals by the site-wide shapes."""
        target = target_of(url)
        if target.endswith((".html", ".htm")) and "?" not in target:
            return None, {}
        shape, wide = shape_of(target), originals(url)
        is_judged = bool(wide) if "?" in target else ("{" in shape or ":" in shape) and not _PAGE_NUMBER.search(shape)
        return self._table.get(site_of(url), shape) if is_judged else None, wide

    def _known(self, urls: list[str]) -> list[UrlRow]:
        return [row for url in urls if (row := self._store.find(url)) and row.outcome in _IN_THE_CRAWL]

    def turn_of(self, row: UrlRow, has_waited: bool) -> Turn | Reason:
        """What to do with the head of a queue; a reason to skip it."""
        if row.found & _VOUCHED_FOR or row.purpose & (Purpose.PAGE | Purpose.LIST) != Purpose.PAGE or row.hops:
            return Turn.NOW
        (own, wide), target = self._shapes(row.url), target_of(row.url)
        if own is None and not wide:
            return Turn.LATER if is_aside(target) and not has_waited else Turn.NOW
        is_known, site = is_known_view(target), site_of(row.url)
        if self._is_first_version(row.url):
            return Turn.NOW
        is_proven = bool(own and own.fruitful and "?" in target)
        others = [] if is_proven else [self._table.get(site, shape) for shape in wide]
        evidence = [own] if own else []
        evidence += [
            each for each in others if each.barren and (_names_a_view(each.shape) or self._known(wide[each.shape]))
        ]
        patience = PATIENCE_WITH_A_KNOWN_VIEW if is_known else PATIENCE
        if barren := next((each for each in evidence if is_barren(each, patience)), None):
            return self._skip_or_sample(own or barren, barren, is_known)
        is_doubted = is_known or is_aside(target) or any(each.barren >= DOUBT + each.fruitful // 4 for each in evidence)
        if own and "?" in target and not own.fruitful and not is_doubted:
            is_untried = own.asked >= DOUBT and any(map(self._known, wide.values()))
            is_doubted = is_untried or bool(row.found & Found.DISCOURAGED)
        if is_doubted and not has_waited:
            return Turn.LATER
        if own:
            own.asked += 1
        return Turn.NOW

    def _skip_or_sample(self, own: ShapeRow, barren: ShapeRow, is_known: bool) -> Turn | Reason:
        """A shape that is skipped on the word of others gets its first sample early."""
        own.skipped += 1
        self._table.save(own)
        is_early = not is_known and own is barren and own.skipped in _EARLY_SAMPLES
        return Turn.NOW if is_early or is_sampled(own.skipped, 16 if own is barren else 4) else Why.VIEW(barren.shape)

    def observe(self, row: UrlRow, capture: Capture, reading: "PageReading | None", fresh: list[str]) -> bool:
        """Learn from a fetched URL, given the links that it was the first to name. Says whether it was a mere view."""
        own, wide = self._shapes(row.url)
        if (own is None and not wide) or not row.purpose & Purpose.PAGE or capture.truncated:
            return False
        is_first_version = self._is_first_version(row.url)
        if (thing := unversioned(row.url)) and thing not in self._versions:
            self._versions[thing] = row.id
        if is_first_version:
            return False
        if own and own.fruitful >= _TRUSTED and not own.barren and row.id % _READ_ONE_IN:
            return False
        plainer = {shape: found for shape, urls in wide.items() if (found := self._known(urls))}
        captures = [self._store.capture(each.capture) for rows in plainer.values() for each in rows if each.capture]
        if reading is None:
            repeats: bool | None = _is_same_file(capture, captures) or None
        else:
            repeats = self._repeats(row, capture, reading, [each for each in captures if each.page], fresh)
        if repeats is None:
            return False
        blamed = [name for name in wide if name in plainer or _names_a_view(name)]
        for shape in (own, *(self._table.get(site_of(row.url), name) for name in blamed)):
            if shape and (repeats or shape is own or shape.barren or "?" in shape.shape):
                was_skipping = is_barren(shape, PATIENCE_WITH_A_KNOWN_VIEW)
                self._table.note(shape, fruitful=not repeats)
                if was_skipping and not repeats:
                    self._urls.reopen(row, Why.VIEW)
        return repeats

    def _repeats(
        self, row: UrlRow, capture: Capture, reading: "PageReading", plainer: list[Capture], fresh: list[str]
    ) -> bool | None:
        """None if it shows nothing new and is no view either, as an empty page is."""
        target, site = target_of(row.url), site_of(row.url)
        if reading.empty_shell or any(self._is_of_worth(url, target) for url in fresh[:_LINKS_WEIGHED]):
            return False
        parent = self._page(self._store.url(row.parent)) if row.parent else None
        canonical = (
            self._page(self._store.find(reading.canonical)) if reading.canonical not in (None, row.url) else None
        )
        is_known, is_discouraged = is_known_view(target), bool(row.found & Found.DISCOURAGED)
        is_disowned = (is_known and bool(canonical or (is_discouraged and plainer))) or (
            capture.noindex and _is_disowned(self._home(row), plainer, is_known or is_discouraged, "?" in target)
        )
        first = self._versions.get(unversioned(row.url) or "")
        version = self._page(self._store.url(first)) if first and first != row.id else None
        related = [each for each in (canonical, version, *plainer) if each]
        hinted = bool(is_known or canonical or is_discouraged or capture.noindex)
        if "?" not in target and not hinted and not version and not (parent and _shares_title(capture, parent)):
            return False
        others = [self._comparer.stored(each, site) for each in {c.id: c for c in (*related, parent) if c}.values()]
        template = self._comparer.stored(home, site) if (home := self._home(row)) else None
        found = self._comparer.compare(
            showing(reading.document, site),
            list(filter(None, others)),
            template,
            site + (shape_of(target) if "?" in target or version else next(iter(originals(row.url)), shape_of(target))),
            hinted,
        )
        if found.tells_more or is_disowned:  # the text outweighs what a site says of it
            return not found.tells_more
        is_tied = found.subjects_vary or bool(canonical or version) or (bool(related) and ("?" in target or is_known))
        if found.same_subject and is_tied and (found.adds_little or (is_known and "?" in target)):
            return True
        if found.known_subject and found.adds_little and related and "?" in target:
            return True
        return None if found.adds_little else False

    def _page(self, row: UrlRow | None) -> Capture | None:
        capture = self._store.capture(row.capture) if row and row.capture else None
        return capture if capture and capture.page else None

    def _home(self, row: UrlRow) -> Capture | None:
        """The first page on the way here, which shows the site's template."""
        first, site = None, site_of(row.url)
        for _ in range(_WAY_BACK):
            if not row.parent or site_of((row := self._store.url(row.parent)).url) != site:
                break
            first = self._page(row) or first
        return first

    def _is_of_worth(self, url: str, source: str) -> bool:
        """Whether a new link is to be crawled, and neither looks like a view nor passes on its source's parameters."""
        if (passed := source.partition("?")[2]) and set(pairs_of(passed)) & set(pairs_of(url.partition("?")[2])):
            return False
        if unversioned(url) and unversioned(source):
            return False
        row = self._store.find(url)
        if row is None or row.outcome != Outcome.QUEUED or is_known_view(target := target_of(url)) or is_aside(target):
            return False
        own, wide = self._shapes(url)
        is_variant = "?" in target and not (own and own.fruitful > own.barren) and any(map(self._known, wide.values()))
        return not (is_variant or (own and own.barren >= DOUBT + own.fruitful // 4))


def _names_a_view(shape: str) -> bool:
    return "?" in shape and is_known_view(shape)


def _is_same_file(capture: Capture, plainer: list[Capture]) -> bool:
    """Of a file that is only checked, no more is known than that it is another version of one."""
    kind = media_type(capture.content_type)[0]
    same_kind = [each for each in plainer if media_type(each.content_type)[0] == kind and "?" in capture.url]
    return any(capture.sha1 in (None, each.sha1) for each in same_kind)


def _is_disowned(home: Capture | None, plainer: list[Capture], is_suspect: bool, has_query: bool) -> bool:
    """Whether a noindex singles the page out. Everything is a variant of the home page, so that does not count."""
    indexed = [each for each in plainer if not each.noindex]
    if is_suspect:
        return bool(indexed or (home and not home.noindex))
    return has_query and any(not _HOME.fullmatch(target_of(each.url)) for each in indexed)


def _shares_title(capture: Capture, other: Capture) -> bool:
    """A cheap sign that two pages may have one subject: the one title begins with, or holds, the other's beginning."""
    own, theirs = capture.title or "", re.split(r" [-|–—·:«] ", other.title or "")[0]
    return bool(theirs) and theirs in own
