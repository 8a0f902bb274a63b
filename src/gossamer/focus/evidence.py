"""What the links to a URL have said about it. It travels between shards and is stored with the URL."""

import msgspec
from msgspec import Struct

_MOST_LISTINGS = 3
_NOTABLE = 0.1


class Listing(Struct, array_like=True, gc=False):
    """A block of links that holds the URL, and how its other links had turned out when it was seen."""

    block: int
    fetched: float
    total: float  # of their subject scores


def record(fetched: float, total: float) -> float:
    """The mean score of a group's pages, kept low until enough of them have been seen."""
    return total / (fetched + 4)


class Evidence(Struct, array_like=True, gc=False):
    """Fields are stored by position: add new ones at the end, with a default."""

    stamp: int = 0  # of the preferences that the numbers were worked out for
    text: str = ""  # the most telling link's anchor and context, kept so that a new spec can judge them at once
    anchor: float = 0  # this and the next four: the best match with the subject among the links
    context: float = 0
    label: float = 0
    near: float = 0
    near_context: float = 0
    mentions: int = 0
    first: float = 0  # the subject score of the page that led to the URL
    sources: float = 0  # the sum of those of all pages that link to it
    lineage: float = 0  # how promising those pages had looked, which carries a crawl through hubs that are off topic
    index: bool = False  # a link calls it an index, a table of contents or the like
    menu: bool = False
    place: int = 0  # how many links came before it on the page that led to it
    listings: list[Listing] = []
    language: str | None = None  # of the most wanted linking page
    hreflang: str | None = None
    application: tuple[str, str | None] | None = None  # of a linking page on the same host

    @property
    def source(self) -> float:
        return self.sources / self.mentions if self.mentions else 0.0


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Evidence).decode


def absorb(known: Evidence, new: Evidence) -> bool:
    """Add one more link's evidence to what is known; say whether that changed it enough to be worth saving."""
    gain = 0.0
    if new.anchor or new.context or new.label or new.near or new.near_context:
        if new.anchor + new.near + new.context > known.anchor + known.near + known.context:
            known.text = new.text
        for name in ("anchor", "context", "label", "near", "near_context"):
            if (more := getattr(new, name) - getattr(known, name)) > 0:
                gain += more
                setattr(known, name, getattr(new, name))
    # A menu that was seen before is the same on every page, and is not where this page leads.
    if new.lineage > known.lineage and not (new.menu and known.mentions):
        gain, known.lineage = gain + (new.lineage - known.lineage) / 2, new.lineage
    if not known.mentions:
        known.first, known.text, gain = new.first, known.text or new.text, 1.0
    before = known.source
    known.mentions += new.mentions
    known.sources += new.sources
    gain += 2 * abs(known.source - before) + (new.index > known.index)
    known.index |= new.index
    if (new.hreflang and not known.hreflang) or (new.application and not known.application):
        known.hreflang, known.application, gain = (
            known.hreflang or new.hreflang,
            known.application or new.application,
            1,
        )
    return _add_listings(known, new.listings) + gain >= _NOTABLE


def _add_listings(known: Evidence, listings: list[Listing]) -> float:
    """Keep the blocks with the best records, and return how far the best has moved."""
    before = _record(known.listings[0]) if known.listings else 0.0
    by_block = {listing.block: listing for listing in (*known.listings, *listings)}
    known.listings = sorted(by_block.values(), key=_record, reverse=True)[:_MOST_LISTINGS]
    return abs(_record(known.listings[0]) - before) if known.listings else 0.0


def _record(listing: Listing) -> float:
    return record(listing.fetched, listing.total)
