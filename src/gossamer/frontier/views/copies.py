"""Other spellings of a page: with tracking parameters, with or without `www.`, and by the other scheme."""

from typing import TYPE_CHECKING

from gossamer.bounded import BoundedDict
from gossamer.frontier.scope import site_of
from gossamer.frontier.url_table import UrlTable
from gossamer.frontier.views.comparing import Comparer, is_copy, showing
from gossamer.frontier.views.evidence import ShapeTable, is_barren, is_sampled
from gossamer.reasons import Reason, Why
from gossamer.store.rows import Found, Outcome, Purpose, ShapeRow, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.urls import origin_of, strip_params, target_of

if TYPE_CHECKING:
    from gossamer.web.html import PageReading

TRACKING = (
    *("utm_*", "mtm_*", "hsa_*", "pk_campaign", "pk_kwd", "pk_source", "pk_medium", "fbclid", "gclid", "gclsrc"),
    *("dclid", "gbraid", "wbraid", "gad_source", "srsltid", "msclkid", "yclid", "twclid", "ttclid", "igshid"),
    *("mc_cid", "mc_eid", "_ga", "_gl", "_hsenc", "_hsmi", "mkt_tok", "ref_src"),
)
PROOF = 2  # pages in a row that two origins must serve alike
_SITES = 8000


class Copies:
    """Two origins of a site are twins only once they have served the same pages."""

    def __init__(self, store: ShardWriter, urls: UrlTable, table: ShapeTable, comparer: Comparer) -> None:
        self._store, self._urls, self._table, self._comparer = store, urls, table, comparer
        self._origins: BoundedDict[str, list[str]] = BoundedDict(_SITES)

    def _others(self, url: str) -> list[str]:
        """The other origins of its site that have URLs in the crawl."""
        site, origin = site_of(url), origin_of(url)
        if (known := self._origins.get(site)) is None:
            spellings = (f"{scheme}://{www}{site}" for scheme in ("https", "http") for www in ("", "www."))
            known = self._origins[site] = [each for each in spellings if self._store.has_captured(each)]
        if origin not in known:
            known.append(origin)
        return [each for each in known if each != origin] if len(known) > 1 else []

    def _twins(self, row: UrlRow) -> list[tuple[UrlRow, ShapeRow]]:
        """Those that are pages, or are ahead of it in becoming one, each with the evidence on the two origins."""
        found = []
        for origin in self._others(row.url):
            twin = self._store.find(origin + target_of(row.url))
            is_ahead = twin and twin.outcome == Outcome.QUEUED and twin.id < row.id and twin.purpose & Purpose.PAGE
            if twin and (is_ahead or twin.outcome == Outcome.FETCHED):
                pair = " = ".join(sorted((origin, origin_of(row.url))))
                found.append((twin, self._table.get(site_of(row.url), pair)))
        return found

    def is_on_trial(self, row: UrlRow) -> bool:
        """Whether it may be a copy, and too little is known yet of its origin to say."""
        return any(not pair.fruitful and pair.barren < PROOF and pair.asked < 8 * PROOF for _, pair in self._twins(row))

    def verdict(self, row: UrlRow) -> Reason | None:
        """Why the head of a queue needs no request. The page is then fetched under its other spelling."""
        if row.found & (Found.SEED | Found.POSTED | Found.CHOSEN) or row.purpose & ~Purpose.STORE != Purpose.PAGE:
            return None
        if (plain := strip_params(row.url, TRACKING)) != row.url:
            return self._copy_of(row, plain)
        for twin, pair in self._twins(row):
            pair.asked += 1
            if is_barren(pair, PROOF + 8 * pair.fruitful):
                pair.skipped += 1
                self._table.save(pair)
                return None if is_sampled(pair.skipped, 16) else self._copy_of(row, twin.url)
        return None

    def _copy_of(self, row: UrlRow, url: str) -> Reason | None:
        original = self._urls.discover(url, row.found, row.depth, self._store.url(row.parent) if row.parent else None)
        leads_back = original.capture and self._store.capture(original.capture).redirect_to == row.url
        is_left_out = original.outcome in (Outcome.SKIPPED, Outcome.BLOCKED, Outcome.OUT_OF_SCOPE, Outcome.TRAP)
        return None if leads_back or is_left_out else Why.COPY(original.url)

    def observe(self, row: UrlRow, reading: "PageReading") -> bool:
        """Compare a page with its twins, and say whether it is a copy."""
        site, repeats = site_of(row.url), False
        for twin, pair in self._twins(row):
            capture = self._store.capture(twin.capture) if twin.capture else None
            if capture and capture.page and (other := self._comparer.stored(capture, site)):
                same, was_skipping = is_copy(showing(reading.document, site), other), pair.barren >= PROOF
                self._table.note(pair, fruitful=not same)
                repeats |= same
                if was_skipping and not same:
                    self._urls.reopen(row, Why.COPY)
        return repeats
