"""The pictures that `--screenshots` made, as a folder of PNG files."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.page_files import write_page_files
from gossamer.output.wording import counted
from gossamer.page.text.template import text_key
from gossamer.reports.downloads import Section
from gossamer.reports.export.base import Export, Exported, is_url
from gossamer.reports.text.store import SeenKeys
from gossamer.store.reader import CrawlReader


def write(analyser: Analyser, target: str) -> Exported:
    reader = analyser.reader
    if not target or is_url(target) or Path(target).is_file():
        raise UsageError(f"Screenshots are written to a folder, and {target!r} is none. Name a folder.")
    with closing(SeenKeys()) as names:
        count = write_page_files(_pictures(reader), Path(target), ".png", lambda name: names.add(text_key(name)))
    if not count:
        raise UsageError(f"{reader.folder.path} has no screenshots. Resume the crawl with --screenshots.")
    without = reader.tally().pages - count
    return Exported(
        target, {"screenshots": count}, [f"No screenshot of {counted(without, 'page')}."] if without else []
    )


def _pictures(reader: CrawlReader) -> Iterator[tuple[str, bytes]]:
    for number, row, page in reader.pages():
        if picture := reader.shards[number].screenshot_of(page):
            yield row.url, reader.shards[number].body(picture)


_NO_DOWNLOAD = Section("Web archive", "", [])
EXPORT = Export("a PNG of each page; add --screenshots", write, example="folder/", section=_NO_DOWNLOAD)
