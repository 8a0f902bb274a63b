"""Repairs: queueing again what the archive lost, and making a lost database anew from the archive."""

from collections.abc import Collection

from msgspec.structs import replace

from gossamer.archive.inspection import Inspection, is_warcinfo
from gossamer.archive.mending import all_mail, new_database, rewrite_files
from gossamer.archive.rebuild import Catalogue, Rebuild, shard_at_rest
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.visit.recording import describe, describe_made
from gossamer.crawler.visit.stored import MAX_DECODED, epoch_of, response_from
from gossamer.page.documents.kinds import named_type
from gossamer.reasons import Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Capture, Found
from gossamer.store.warc.records import WarcRecord
from gossamer.store.warc.scan import SoundRecord, scan
from gossamer.store.writer import ShardWriter
from gossamer.web.keys import key_in, parse_key
from gossamer.web.messages import parse_head
from gossamer.web.routes import document_of
from gossamer.web.urls import host_of


def mend(inspection: Inspection) -> int:
    """Take the damage out of the archive, and return how many URLs are queued again for it."""
    rewrite_files(inspection)
    with shard_at_rest(inspection.folder, inspection.shard) as state:  # which also cuts off what was not committed
        return sum(_forget(state, state.store.capture(lost)) for lost in inspection.lost)


def _forget(state: ShardState, capture: Capture) -> bool:
    store = state.store
    was_page = store.retire_page(capture.id)
    store.save_capture(replace(capture, page=False, warc=None, original=None, problem="its record was lost"))
    if not capture.url_id or (row := store.url(capture.url_id)).capture != capture.id:
        return False
    state.frontier.hosts.get(host_of(row.url)).row.pages -= was_page
    store.clear_links(row.id)
    row.capture, row.attempts = None, 0
    state.frontier.url_table.requeue(row, Why.LOST_RECORD())
    return True


def rebuild(folder: CrawlFolder, shard: int, sound: Collection[int]) -> None:
    """Make a shard's database from its archive, and from what the `sound` shards have sent it."""
    with new_database(folder, shard) as view, shard_at_rest(view, shard) as state:
        state.store.put("round", folder.round)  # the earlier ones cannot be told apart again
        catalogue = Catalogue(state.store)
        _index(state.store, catalogue)
        received = {}
        for number in sound:
            with ShardReader(folder, number) as other:
                # Its own mail is sent again, numbered on from what each shard has already taken.
                if taken := other.mail_cursors("received").get(shard):
                    state.store.sent[number] = taken
                received[number] = other.mail_cursors("sent").get(shard, 0)
                state.adopt(other.get("adopted", list[str], []))
        for number in sound:
            with ShardReader(folder, number) as other:
                for message in all_mail(other, shard):
                    state.frontier.url_table.receive(message)
        state.store.put("received", received)
        Rebuild(state, catalogue).run(lambda capture: _how_it_was_found(state, capture))


def _how_it_was_found(state: ShardState, capture: Capture) -> int:
    """Of what no surviving link leads to, only pages join the graph: the rest are API replies and the like."""
    if _is_aside(capture):
        return 0
    if state.store.folder.manifest.imported:
        return orphan_role(capture, state.frontier.settings)
    if state.store.folder.manifest.scraper:  # whose next run takes its items from these answers again
        return Found.LINK | Found.REQUESTED
    if row := state.store.find(capture.url):
        return row.found
    if "html" not in capture.content_type.lower() or capture.status >= 300:
        return 0
    if state.frontier.settings.api_sources:
        return Found.POSTED
    return 0 if state.frontier.url_table.rules.scope.excludes(capture.url) else Found.LINK


def _is_aside(capture: Capture) -> bool:
    return capture.url.endswith("/robots.txt") or parse_key(capture.url).url != capture.url


def orphan_role(capture: Capture, settings: CrawlSettings) -> int:
    """In another tool's archive, what nothing links to was a seed, or was embedded in a way that we do not read."""
    if _is_aside(capture):
        return 0
    if settings.documents and named_type(capture.url, capture.content_type):
        return Found.SEED
    return Found.SEED if "html" in (capture.content_type.lower() or "html") or capture.status >= 300 else Found.ASSET


def _index(store: ShardWriter, catalogue: Catalogue) -> None:
    folder = store.folder
    specs = {f"isPartOf: {folder.spec(n).id}".encode(): n for n in range(1, folder.spec_count + 1)}
    spec, before = 1, None
    for warc, size in store.warc_sizes().items():
        for piece in scan(folder.warc_path(store.number, warc), size):
            if not isinstance(piece, SoundRecord):
                before = None
            elif is_warcinfo(piece):
                spec = next((specs[line] for line in piece.record.block.splitlines() if line in specs), spec)
            elif before := _capture_of(piece.record, catalogue, before, folder.spec(spec).crawl_settings.max_bytes):
                before.spec, before.warc, before.offset, before.length = spec, warc, piece.offset, piece.length
                store.add_capture(before)
                store.tally.requests += before.kind in ("response", "revisit")
                store.tally.bytes += before.wire_size
                if before.kind == "conversion" and "#" in before.url:
                    catalogue.step_back(document_of(before.url))
                catalogue.add(before, _names(piece.record.fields, "WARC-") if before.kind == "response" else ())


def _names(fields: dict[str, str], prefix: str) -> list[str]:
    digest = fields["WARC-Payload-Digest"]
    return [f"{digest} {fields.get(prefix + 'Target-URI')} {fields.get(prefix + 'Date')}", digest]


def _capture_of(record: WarcRecord, catalogue: Catalogue, before: Capture | None, max_bytes: int) -> Capture | None:
    """None for a revisit or a rendering whose basis is lost."""
    fields, (head, payload) = record.fields, record.http()
    url, started, cut = key_in(fields), epoch_of(fields["WARC-Date"]), fields.get("WARC-Truncated")
    if fields["WARC-Type"] == "response":
        limit = max_bytes if cut == "length" else max(max_bytes, MAX_DECODED)
        return describe(response_from(url, head, payload, started, cut, limit), None, 0)
    if fields["WARC-Type"] in ("conversion", "resource"):
        made = describe_made(url, fields["WARC-Type"], fields["Content-Type"], payload, started)
        if made.kind == "resource":
            return made
        return replace(made, status=before.status, truncated=cut) if before and before.url == document_of(url) else None
    original = catalogue.named(_names(fields, "WARC-Refers-To-"))
    if original is None:
        return None
    capture = replace(original, url=url, fetched_at=started, kind="revisit", original=original.id, wire_size=len(head))
    if head:
        capture.status, headers = parse_head(head)
        capture.content_type = headers.get("content-type", "")
    return capture
