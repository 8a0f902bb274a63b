"""What the links to a URL have said about it. It travels between shards and is stored with the URL."""

import msgspec
from msgspec import Struct

_MOST_LISTS = 3
_NOTABLE = 0.08


class Listing(Struct, array_like=True, gc=False):
    """A block of links that holds the URL, and how its other links had turned out when it was seen."""

    block: int
    source: float  # the subject score of its page
    fetched: int
    total: float  # of their subject scores

    @property
    def outlook(self) -> float:
        return outlook(self.source, self.fetched, self.total)


def outlook(source: float, fetched: float, total: float) -> float:
    """The mean score of a block's links, starting from that of its page."""
    return (total + 0.6 * source + 0.05) / (fetched + 1.2)


class Evidence(Struct, array_like=True, gc=False, omit_defaults=True):
    """Fields are stored by position: add new ones at the end, with a default."""

    stamp: int = 0  # of the preferences that the numbers were worked out for
    text: str = ""  # the most telling link's words, kept so that a new spec can judge them at once
    anchor: float = 0.0
    context: float = 0.0
    label: float = 0.0
    near: float = 0.0
    near_context: float = 0.0
    address: float = 0.0
    source: float = 0.0  # the best score among the pages that link here
    votes: float = 0.0  # their scores, each shared among the links of its block
    lineage: float = 0.0  # the promise of those pages, which carries a crawl through hubs that are off topic
    hub: float = 0.0
    content: bool = False  # linked from somewhere other than navigation
    listings: list[Listing] = []
    language: str | None = None  # of the best linking page
    hreflang: str | None = None
    application: tuple[str, str | None] | None = None  # of a linking page on the same host


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Evidence).decode


def absorb(known: Evidence, new: Evidence) -> bool:
    """Add one more page's evidence to what is known; say whether that changed it enough to be worth saving."""
    if new.anchor + new.near + new.context > known.anchor + known.near + known.context or not known.text:
        known.text = new.text
    gain = 0.0
    for name in ("anchor", "context", "label", "near", "near_context", "source", "lineage", "hub"):
        more = getattr(new, name) - getattr(known, name)
        if more > 0:
            gain += more
            setattr(known, name, getattr(new, name))
    gain += new.votes / (1 + known.votes) + (new.content > known.content)
    known.votes += new.votes
    known.content |= new.content
    if new.hreflang and not known.hreflang:
        known.hreflang, gain = new.hreflang, 1.0
    if new.application and not known.application:
        known.application, gain = new.application, 1.0
    before = max((listing.outlook for listing in known.listings), default=0.0)
    listings = {listing.block: listing for listing in (*known.listings, *new.listings)}
    known.listings = sorted(listings.values(), key=lambda listing: -listing.outlook)[:_MOST_LISTS]
    if known.listings:
        gain += abs(known.listings[0].outlook - before)
    return gain >= _NOTABLE
