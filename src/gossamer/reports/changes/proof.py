"""Whether a page that one crawl lacks was really not there, or was only kept from that crawl."""

from functools import cached_property

from gossamer.frontier.retries import failure_may_pass
from gossamer.page.documents.kinds import may_be_document
from gossamer.reasons import Why
from gossamer.store.documents import has_text, leads_to_pages
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Outcome, Purpose
from gossamer.web.messages import GONE

_LIMITS = (Why.MAX_DEPTH, Why.MAX_PAGES_PER_HOST)


def is_known(entry: Entry | None) -> bool:
    """Whether anything leads to it as a page."""
    return bool(entry and not (entry.row.reason and entry.row.reason.kind in (Why.UNLINKED, Why.NOT_LINKED)))


def failed_for_now(entry: Entry) -> bool:
    """Or was cut short or empty, so that some of its links may be missing."""
    capture = entry.capture if entry.row.outcome == Outcome.FETCHED else None
    is_cut = bool(capture and (capture.truncated or (capture.page and not capture.size)))
    return is_cut or entry.row.outcome == Outcome.NETWORK_ERROR or failure_may_pass(entry.row)


def hindrance(entry: Entry) -> str | None:
    """What kept a crawl from a URL's answer, with {} for the crawl. None if it has the answer, or a 404 or 410."""
    _, row, capture = entry
    why = row.reason and row.reason.kind
    if row.outcome == Outcome.QUEUED:
        return "{} has not reached them"
    if why in (Why.WALL, Why.NEEDS_LOGIN):
        return "a wall or a login kept {} from them"
    if failed_for_now(entry):
        return "they failed in {} in a way that may pass"
    if row.outcome == Outcome.HTTP_ERROR:
        return None if capture and capture.status in GONE else "they gave {} an error other than 404 or 410"
    if row.outcome == Outcome.FETCHED and capture and not has_text(entry):
        if may_be_document(row.url, capture.content_type):
            return "they are documents that {} did not read"
        return None if row.purpose & (Purpose.PAGE | Purpose.LIST) else "{} only checked them"
    if row.outcome in (Outcome.FETCHED, Outcome.REDIRECT):
        return None
    if row.outcome == Outcome.TRAP or why in (Why.VIEW, Why.COPY):
        return "{} took them for views, copies or traps"
    return "a limit kept {} from them" if why in _LIMITS else "a filter or robots.txt kept {} from them"


class Absence:
    """Of the pages of one crawl from another."""

    def __init__(self, having: CrawlReader, lacking: CrawlReader, name: str) -> None:
        self._having, self._lacking, self._name = having, lacking, name

    def doubt(self, url: str) -> str | None:
        """None if the page was not there."""
        there = self._lacking.find(url)
        if there and is_known(there):
            why = hindrance(there)
        else:
            why = "{} did not read a seed, list or page that leads to them" if url in self._out_of_sight else None
        return why and why.format(self._name)

    @cached_property
    def _out_of_sight(self) -> set[str]:
        """What the crawl never met, behind the URLs that it did not read and the seeds that it did not have."""
        having, lacking = self._having, self._lacking
        hidden, ways = set[str](), list[Entry]()
        for entry in having.entries((Outcome.FETCHED, Outcome.REDIRECT)):
            there = lacking.find(entry.row.url)
            if there and is_known(there):
                ways += [entry] if hindrance(there) else []
            elif not there and self._starts_elsewhere(entry):
                hidden.add(entry.row.url)
                ways.append(entry)
        while ways:
            capture = (way := ways.pop()).capture
            for url in [capture.redirect_to] if capture and capture.redirect_to else self._named_by(way):
                if url not in hidden and not is_known(lacking.find(url)) and (further := having.find(url)):
                    hidden.add(url)
                    ways.append(further)
        return hidden

    def _named_by(self, entry: Entry) -> list[str]:
        shard = self._having.shards[entry.shard]
        return [shard.url(target).url for target in shard.links(entry.row.id) + shard.declared(entry.row.id)]

    def _starts_elsewhere(self, entry: Entry) -> bool:
        """Whether it is a seed, or came from a sitemap or feed that the crawl did not read."""
        if not entry.row.parent:
            return True
        parent = self._having.find(self._having.shards[entry.shard].url(entry.row.parent).url)
        if not (parent and parent.row.purpose & Purpose.LIST):
            return False
        there = self._lacking.find(parent.row.url)
        return not (there and is_known(there) and there.row.purpose & Purpose.LIST) or bool(hindrance(there))

    @cached_property
    def links_may_have_moved(self) -> bool:
        """Whether the crawl missed a page that leads to others, or a new one. An entry moves on to a list's page 2."""
        if self._lacking.tally().waiting:
            return True
        for entry in self._lacking.entries(tuple(set(Outcome) - {Outcome.REDIRECT})):
            if is_known(entry) and hindrance(entry):
                known = self._having.find(entry.row.url)
                if known is None and entry.row.purpose & Purpose.PAGE and failed_for_now(entry):
                    return True
                if known and known.capture and leads_to_pages(self._having.shards[known.shard], known.row):
                    return True
        return False
