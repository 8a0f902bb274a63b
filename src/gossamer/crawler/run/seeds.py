"""Which seeds led to no page, and why."""

from typing import NamedTuple

from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Outcome
from gossamer.web.routes import document_of
from gossamer.web.urls import clean_url, host_of


class SeedFailure(NamedTuple):
    reason: Reason | None
    outcome: str | None = None  # None if it has not come to one
    at: str | None = None  # where its redirects end

    @property
    def cause(self) -> str:
        return f"it redirects to {self.at}: {self.reason}" if self.at else str(self.reason)

    def __str__(self) -> str:
        return f"{self.cause} ({self.outcome})" if self.outcome else self.cause


def seed_entry(reader: CrawlReader, seed: str, settings: CrawlSettings) -> Entry | None:
    """Without rendering, a route's document stands for it."""
    return reader.find(clean_url(document_of(seed) if settings.rendering == "never" else seed, settings.strip_param))


def failed_seeds(folder: CrawlFolder, among_first: int | None = None) -> dict[str, SeedFailure]:
    failures, settings = {}, folder.spec().crawl_settings
    with CrawlReader(folder) as reader:
        for seed in folder.spec().get_seed_urls()[:among_first]:
            entry = seed_entry(reader, seed, settings)
            end = reader.redirect_chain(entry)[-1] if entry else None
            if end is None or end.row.outcome == Outcome.FETCHED or (folder.manifest.part and not end.row.host):
                continue
            at = None if end is entry else end.row.url
            if end.row.outcome == Outcome.QUEUED:
                host = reader.shards[end.shard].host(host_of(end.row.url))
                if host and host.note:
                    failures[seed] = SeedFailure(host.note, at=at)
            elif end.row.outcome == Outcome.REDIRECT:
                if end.capture and reader.find(end.capture.redirect_to or ""):
                    failures[seed] = SeedFailure(Why.REDIRECT_LOOP())
            else:
                failures[seed] = SeedFailure(end.row.reason, end.row.outcome, at)
    return failures
