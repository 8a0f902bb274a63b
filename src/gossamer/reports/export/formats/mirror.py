"""A crawl as files that a browser opens from disk."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from gossamer.archive.replay.holdings import Held, Holdings
from gossamer.archive.replay.own_pages import asset_notes, own_page
from gossamer.archive.replay.rewriting import Rewriter, rewritten_type
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.files import whole_folder
from gossamer.output.wording import counted
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported, is_url
from gossamer.reports.export.mirror_links import MirrorLinks
from gossamer.reports.export.mirror_names import MirrorNames
from gossamer.store.rows import Capture
from gossamer.web.routes import document_of

_START, _LIST = "index.html", "files.tsv"
_LIST_HEADER = "file\turl\n"
_STARTS_SHOWN = 1000
_OF_NO_VALUE = re.compile(r"^\.gossamer-draft-|(?:^|/)(?:\.DS_Store|Thumbs\.db)$")  # left by a kill, or a file manager


def write(analyser: Analyser, target: str) -> Exported:
    if is_url(target) or not target or not _may_replace(Path(target)):
        raise UsageError(f"Cannot mirror into {target}. Name a new or empty folder, or a mirror with nothing added.")
    reader = analyser.reader
    with Holdings(reader) as holdings, MirrorNames((_START, _LIST)) as names, whole_folder(Path(target)) as draft:
        mirror = _Mirror(holdings, names, draft)
        mirror.write_files()
        if not any(mirror.counts.values()):
            raise GossamerError(f"{reader.folder.path} has archived no page yet. `gossamer status` says why.")
        notes = mirror.notes()
        mirror.write_start(notes)
    return Exported(target, mirror.counts, notes)


_SECTION = Section("Web archive", "", [Download("mirror.zip", "Offline copy", {"mirror": True})])
EXPORT = Export(
    "files that a browser opens from disk", write, example="x/ --mirror", whole_archive=True, section=_SECTION
)


def _may_replace(folder: Path) -> bool:
    """Only what holds no file but those of an earlier mirror."""
    if not folder.is_dir():
        return not folder.exists()
    listed = (folder / _LIST).read_text("utf-8", "replace") if (folder / _LIST).is_file() else ""
    ours = (
        {_START, *(line.partition("\t")[0] for line in listed.split("\n")), _LIST}
        if listed.startswith(_LIST_HEADER)
        else ()
    )
    files = (
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()
    )
    return all(name in ours or _OF_NO_VALUE.search(name) for name in files)


class _Mirror:
    def __init__(self, holdings: Holdings, names: MirrorNames, folder: Path) -> None:
        self._holdings, self._names, self._folder = holdings, names, folder
        self._links = MirrorLinks(holdings, names)
        self.counts = {"pages": 0, "other files": 0}
        self._cut = self._lacking = 0
        self._an_absence = ""

    def write_files(self) -> None:
        for held in self._holdings.successes():
            self._names.add(held.capture.url, _type_of(held))
        with (self._folder / _LIST).open("w", encoding="utf-8", newline="") as listing:
            listing.write(_LIST_HEADER)
            for held in self._holdings.successes():
                name = self._names[held.capture.url]
                (path := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self._content(held, name))
                listing.write(f"{name}\t{held.capture.url}\n")

    def write_start(self, notes: list[str]) -> None:
        reader = self._holdings.reader
        starts = self._pages(reader.folder.spec().get_seed_urls()) or self._pages(
            page.row.url for page in reader.pages()
        )
        pages = {quote(self._names[capture.url]): capture for capture in starts}.items()
        values = {"name": reader.folder.path.resolve().name, "total": self.counts["pages"], "notes": notes}
        (self._folder / _START).write_text(own_page("pages", pages=pages, words=None, more=None, **values), "utf-8")

    def _pages(self, urls: Iterable[str]) -> list[Capture]:
        found = filter(None, map(self._holdings.final, islice(urls, _STARTS_SHOWN)))
        return [held.capture for held in found if held.capture.page]

    def notes(self) -> list[str]:
        notes = asset_notes(self._holdings.reader)
        if self._lacking and not notes:
            loaders = counted(self._lacking, "file")
            notes.append(f"In {loaders}, something to load was not captured and stays live, such as {self._an_absence}")
        return notes + [f"Cut short in the archive: {counted(self._cut, 'file')}."] * bool(self._cut)

    def _content(self, held: Held, name: str) -> bytes:
        capture, body = held.capture, held.response()[1]
        self.counts["pages" if capture.page else "other files"] += 1
        self._cut += bool(capture.truncated)
        if not rewritten_type(capture.content_type, body):
            return body
        rewriter = Rewriter(
            document_of(capture.url),
            partial(self._links.address, capture.url, name),
            scripts=not held.is_rendering,  # it holds what they made, which from disk they would undo
            dropped=("crossorigin",),  # with which a browser reads no file from disk
        )
        self._links.absent = None
        text = rewriter.text_of(body, capture.content_type)
        self._lacking += bool(self._links.absent)
        self._an_absence = self._an_absence or self._links.absent or ""
        # No header gives the encoding of a file on disk. Style sheets and scripts take their page's.
        return text.encode("utf-8-sig" if name.endswith(".html") else "utf-8", "replace")


def _type_of(held: Held) -> str:
    """A body is read only if its header does not say."""
    content_type = held.capture.content_type
    unsure = rewritten_type(content_type, None) != rewritten_type(content_type, b"")
    return rewritten_type(content_type, held.response()[1] if unsure else None) or content_type
