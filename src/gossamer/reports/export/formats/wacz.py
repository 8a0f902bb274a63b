"""A crawl as a WACZ 1.1.1 package: the archive, its index and the list of pages in one ZIP file."""

import gzip
import hashlib
import json
import struct
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from gossamer import __version__
from gossamer.offline.analyser import Analyser
from gossamer.output.files import whole_file
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported
from gossamer.reports.export.cdxj import index_lines
from gossamer.reports.export.formats.warc import archive_records
from gossamer.store.reader import CrawlReader
from gossamer.store.scratch_sort import SortedLines
from gossamer.store.warc.records import WarcRecord, warc_date

_ARCHIVE = "data.warc.gz"
_INDEX = "index.cdx.gz"
_BLOCK_LINES = 1000


def write(analyser: Analyser, target: str) -> Exported:
    reader, path = analyser.reader, Path(target)
    counts, notes = {"pages": 0, "records": 0}, list[str]()
    blocks = [f"!meta 0 {json.dumps({'format': 'cdxj-gzip-1.0', 'filename': _INDEX})}\n".encode()]
    with whole_file(path) as file, ZipFile(file, "w") as package, closing(SortedLines()) as index:
        resources = [
            _add(package, f"archive/{_ARCHIVE}", _archive(archive_records(reader, _ARCHIVE, notes), index, counts)),
            _add(package, f"indexes/{_INDEX}", _index_blocks(index, blocks)),
            _add(package, "indexes/index.idx", blocks),
            _add(package, "pages/pages.jsonl", _page_list(reader, counts)),
        ]
        manifest = _add(package, "datapackage.json", [_json_line(_manifest(reader, resources))])
        _add(package, "datapackage-digest.json", [_json_line({key: manifest[key] for key in ("path", "hash")})])
    return Exported(str(path), counts, notes)


_ABOUT = "Every response as it was received. WACZ opens in ReplayWeb.page; WARC suits any archive."
_SECTION = Section("Web archive", _ABOUT, [Download("archive.wacz", "WACZ")])
EXPORT = Export(
    "the archive with its index and page list, for replay", write, (".wacz",), whole_archive=True, section=_SECTION
)


def _add(package: ZipFile, path: str, chunks: Iterable[bytes]) -> dict[str, Any]:
    """Write a member, and return its entry for the manifest."""
    info = ZipInfo(path, time.localtime()[:6])
    # A streamed member has a ZIP64 field in its local header, and in the directory only if it turns out large.
    # ReplayWeb.page reads the local header only if the directory has some extra field, so each gets a Unix time.
    info.extra = struct.pack("<HHBI", 0x5455, 5, 1, int(time.time()))
    info.external_attr = 0o644 << 16
    info.compress_type = ZIP_STORED if path.endswith(".gz") else ZIP_DEFLATED  # stored, so that range reads work
    digest, size = hashlib.sha256(), 0
    with package.open(info, "w", force_zip64=not path.endswith(".json")) as member:
        for chunk in chunks:
            digest.update(chunk)
            size += member.write(chunk)
    name = path.rpartition("/")[2]
    # Without the type, validators read the page list as a table and reject its header line.
    return {"name": name, "path": path, "type": "file", "hash": f"sha256:{digest.hexdigest()}", "bytes": size}


def _archive(
    records: Iterable[tuple[bytes, WarcRecord]], index: SortedLines, counts: dict[str, int]
) -> Iterator[bytes]:
    offset = 0
    for (member, record), (_, following) in pairwise(chain(records, [(b"", WarcRecord({}, b""))])):
        for line in index_lines(record, following, _ARCHIVE, offset, len(member)):
            index.add(line)
        offset += len(member)
        counts["records"] += 1
        yield member


def _index_blocks(index: SortedLines, blocks: list[bytes]) -> Iterator[bytes]:
    """Gzip the index in blocks and list their first keys, so that a reader need not load all of it."""
    lines, offset = iter(index), 0
    while block := list(islice(lines, _BLOCK_LINES)):
        data = gzip.compress(b"".join(block), 6, mtime=0)
        place = {"offset": offset, "length": len(data), "digest": f"sha256:{hashlib.sha256(data).hexdigest()}"}
        blocks.append(b" ".join([*block[0].split(b" ", 2)[:2], _json_line(place)]))
        offset += len(data)
        yield data


def _page_list(reader: CrawlReader, counts: dict[str, int]) -> Iterator[bytes]:
    yield _json_line({"format": "json-pages-1.0", "id": "pages", "title": "All pages"})
    for number, (_, row, capture) in enumerate(reader.pages(), 1):
        counts["pages"] = number
        page = {"id": str(number), "url": row.url, "ts": warc_date(capture.fetched_at), "depth": row.clicks}
        yield _json_line(page | {"title": capture.title or row.url, "size": capture.size})


def _manifest(reader: CrawlReader, resources: list[dict[str, Any]]) -> dict[str, Any]:
    manifest = {
        "profile": "data-package",
        "wacz_version": "1.1.1",
        "title": reader.folder.path.resolve().name,
        "created": warc_date(time.time()),
        "software": f"gossamer {__version__}",
        "resources": resources,
    }
    if first := next(reader.pages(), None):
        manifest |= {"mainPageUrl": first.row.url, "mainPageDate": warc_date(first.capture.fetched_at)}
    return manifest


def _json_line(value: dict[str, Any]) -> bytes:
    return json.dumps(value).encode() + b"\n"
