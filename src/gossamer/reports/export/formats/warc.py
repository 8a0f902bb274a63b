"""A crawl's archive as one WARC file. Records are checked and copied, not compressed again."""

from collections.abc import Iterator
from pathlib import Path

from isal import isal_zlib

from gossamer.crawler.status import read_status
from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.output.escaping import terminal_text
from gossamer.output.files import whole_file
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported
from gossamer.store.reader import CrawlReader
from gossamer.store.warc.records import GZIP, WarcRecord, decode_record, encode_record
from gossamer.store.warc.scan import next_member


def write(analyser: Analyser, target: str) -> Exported:
    reader, path, count = analyser.reader, Path(target), 0
    with whole_file(path) as file:
        for member, _ in archive_records(reader, path.name):
            file.write(member if path.suffix.lower() == ".gz" else isal_zlib.decompress(member, GZIP))
            count += 1
    return Exported(str(path), {"records": count}, archive_notes(reader))


_SECTION = Section("Web archive", "", [Download("archive.warc.gz", "WARC")])
EXPORT = Export("the archive as one file", write, (".warc.gz", ".warc"), whole_archive=True, section=_SECTION)


def archive_notes(reader: CrawlReader) -> list[str]:
    """An imported archive holds whatever its own crawler stored."""
    if reader.folder.spec().crawl_settings.assets or read_status(reader.folder).stop_reason == "imported":
        return []
    return ["Images, styles and scripts are not in it. Add --preset archive to the crawl for those."]


def archive_records(reader: CrawlReader, filename: str) -> Iterator[tuple[bytes, WarcRecord]]:
    """Every committed record and its gzip member, with each warcinfo naming the file that it goes to."""
    files = [
        (reader.folder.warc_path(shard.number, number), size)
        for shard in reader.shards
        for number, size in shard.warc_sizes().items()
    ]
    if not any(size for _, size in files):
        raise GossamerError(f"{reader.folder.path} has archived nothing yet. `gossamer status` says why.")
    for path, size in files:
        for member, record in _records(path, size):
            if record.fields.get("WARC-Type") != "warcinfo":
                yield member, record
                continue
            fields = {k: v for k, v in record.fields.items() if k not in ("WARC-Block-Digest", "Content-Length")}
            yield encode_record(fields | {"WARC-Filename": terminal_text(filename)}, record.block), record


def _records(path: Path, size: int) -> Iterator[tuple[bytes, WarcRecord]]:
    try:
        with path.open("rb") as file:
            while file.tell() < size:
                member = next_member(file)
                yield member, decode_record(member)
    except (ValueError, FileNotFoundError) as error:
        raise GossamerError(f"{path} is damaged ({error}). Run `gossamer verify --repair`, then export.") from error
