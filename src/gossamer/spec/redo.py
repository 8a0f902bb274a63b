"""What a crawl must do again when its spec changes."""

from enum import Flag, auto

from msgspec.structs import replace

from gossamer.spec.model import CrawlSpec

_NOT_RULES = dict.fromkeys(("min_score", "max_pages", "max_time", "max_total_bytes"))


class Redo(Flag):
    RANK = auto()  # put the queue in a new order
    JUDGE = auto()  # decide again which known URLs are to be fetched, which also ranks them
    READ = auto()  # take from stored pages what was passed over
    RENDER = auto()  # run fetched pages in a browser


def redo_after(old: CrawlSpec, new: CrawlSpec) -> Redo:
    """The work that brings a crawl made under `old` in line with `new`. It always includes RANK."""
    redo, before, after = Redo.RANK, old.crawl_settings, new.crawl_settings
    if replace(before, **_NOT_RULES) != replace(after, **_NOT_RULES) or old.get_seed_urls() != new.get_seed_urls():
        redo |= Redo.JUDGE
    if _gathers(new) - _gathers(old):
        redo |= Redo.READ
    if after.render not in ("never", before.render):
        redo |= Redo.RENDER
    return redo


def _gathers(spec: CrawlSpec) -> set[str]:
    settings = spec.crawl_settings
    wanted = {
        "assets": settings.assets or settings.check_assets,
        "guesses": settings.assets,
        f"listings {settings.only_listed}": settings.reads_listings,
        "probe": settings.probe_not_found,
    }
    return {name for name, on in wanted.items() if on}
