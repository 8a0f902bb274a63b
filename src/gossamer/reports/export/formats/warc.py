"""A crawl's archive as one WARC file. Records are checked and copied, not compressed again."""

from collections.abc import Iterator
from itertools import chain, starmap
from pathlib import Path

from isal import isal_zlib

from gossamer.archive.replay.own_pages import asset_notes
from gossamer.crawler.visit.stored import MAX_DECODED
from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.output.escaping import terminal_text
from gossamer.output.files import whole_file
from gossamer.output.wording import counted
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported
from gossamer.reports.export.recoding import Recoder
from gossamer.store.reader import CrawlReader
from gossamer.store.warc.records import GZIP, WarcRecord, decode_record, encode_record
from gossamer.store.warc.scan import next_member

_WORKED_OUT = ("WARC-Block-Digest", "Content-Length")


def write(analyser: Analyser, target: str) -> Exported:
    path, count, notes = Path(target), 0, list[str]()
    with whole_file(path) as file:
        for member, _ in archive_records(analyser.reader, path.name, notes):
            file.write(member if path.suffix.lower() == ".gz" else isal_zlib.decompress(member, GZIP))
            count += 1
    return Exported(str(path), {"records": count}, notes)


_SECTION = Section("Web archive", "", [Download("archive.warc.gz", "WARC")])
EXPORT = Export("the archive as one file", write, (".warc.gz", ".warc"), whole_archive=True, section=_SECTION)


def archive_records(reader: CrawlReader, filename: str, notes: list[str]) -> Iterator[tuple[bytes, WarcRecord]]:
    """Every committed record and its gzip member, fit for replay. `notes` gains what is changed or absent."""
    files = [
        (reader.folder.warc_path(shard.number, number), size)
        for shard in reader.shards
        for number, size in shard.warc_sizes().items()
    ]
    if not any(size for _, size in files):
        raise GossamerError(f"{reader.folder.path} has archived nothing yet. `gossamer status` says why.")
    with Recoder(max(MAX_DECODED, *(spec.crawl_settings.max_bytes for spec in reader.folder.specs))) as recoder:
        for member, record in chain.from_iterable(starmap(_records, files)):
            if record.fields.get("WARC-Type") == "warcinfo":
                yield _encoded(record._replace(fields=record.fields | {"WARC-Filename": terminal_text(filename)}))
            elif replacement := recoder.replacement(record):
                yield _encoded(replacement)
            else:
                yield member, record
    notes += asset_notes(reader)
    if recoder.decoded:
        notes.append(f"Decoded for replay: {counted(recoder.decoded, 'response')} sent as zstd, br or deflate.")
    if recoder.undecodable:
        notes.append(f"Will not replay: {counted(recoder.undecodable, 'response')} that cannot be decoded.")


def _encoded(record: WarcRecord) -> tuple[bytes, WarcRecord]:
    fields = {name: value for name, value in record.fields.items() if name not in _WORKED_OUT}
    return encode_record(fields, record.block), record


def _records(path: Path, size: int) -> Iterator[tuple[bytes, WarcRecord]]:
    try:
        with path.open("rb") as file:
            while file.tell() < size:
                member = next_member(file)
                yield member, decode_record(member)
    except (ValueError, FileNotFoundError) as error:
        raise GossamerError(f"{path} is damaged ({error}). Run `gossamer verify --repair`, then export.") from error
