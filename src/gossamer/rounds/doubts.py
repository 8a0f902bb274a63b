"""What the end of a round must not take at face value."""

from collections.abc import Iterator

from gossamer.archive.rebuild import shard_at_rest
from gossamer.crawler.run.seeds import failed_seeds
from gossamer.frontier.retries import failure_may_pass
from gossamer.reasons import Why
from gossamer.store.documents import leads_to_pages
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Outcome, Purpose, Revisit
from gossamer.store.visits import met_in, visits_in_round
from gossamer.web.messages import PASSING_REDIRECTS


def _detours(reader: CrawlReader) -> Iterator[list[Entry]]:
    """The chains of redirects that this round found, and that say they are not for good."""
    for shard in reader.shards:
        for visit in visits_in_round(shard, Revisit.NEW):
            if visit.status in PASSING_REDIRECTS and (row := shard.url(visit.url)).outcome == Outcome.REDIRECT:
                yield reader.redirect_chain(shard.entry(row))


def take_back_detours(folder: CrawlFolder) -> None:
    """One that leads in a circle or to a failure is an outage, which only its end could show."""
    with CrawlReader(folder) as reader:
        ends = ((chain[0], chain[-1].row) for chain in _detours(reader))
        failed = [(start, end) for start, end in ends if end.outcome == Outcome.REDIRECT or failure_may_pass(end)]
    for number in {start.shard for start, _ in failed}:
        with shard_at_rest(folder, number, focused=False) as state:
            for start, end in (each for each in failed if each[0].shard == number):
                reason = end.reason if end.reason and end.outcome != Outcome.REDIRECT else Why.REDIRECT_LOOP()
                state.frontier.revisits.put_back(state.store.url(start.row.id), reason)


def has_read_every_list(reader: CrawlReader) -> bool:
    """Or else a link may have moved to a page that was not read. One that has always failed is no such page."""
    tally = reader.tally()
    if tally.waiting or tally.revisited(Revisit.DEFERRED) or failed_seeds(reader.folder):
        return False
    if any(chain[-1].row.outcome == Outcome.OUT_OF_SCOPE for chain in _detours(reader)):  # perhaps a waiting room
        return False
    for shard in reader.shards:
        unread = (shard.url(visit.url) for visit in visits_in_round(shard, Revisit.FAILED, Revisit.DENIED))
        if any(row.purpose & Purpose.LIST or leads_to_pages(shard, row) for row in unread if row.outcome == "fetched"):
            return False
        for row in shard.urls((Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR, Outcome.BLOCKED)):
            if (
                row.purpose & (Purpose.PAGE | Purpose.LIST)
                and failure_may_pass(row)
                and met_in(shard, row.id) == shard.round
            ):
                return False
    return True
