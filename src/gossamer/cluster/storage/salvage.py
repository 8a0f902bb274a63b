"""Copies a shard into an ordinary crawl folder as far as it can be read, so that `verify` can judge it there."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from gossamer.archive.inspection import Finding, warc_files
from gossamer.cluster.storage.contents import Bundle, Contents, MailFile
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.replica import Replica
from gossamer.cluster.storage.salvaged_log import SalvagedLog
from gossamer.cluster.storage.segments import mail_in
from gossamer.errors import GossamerError
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader

F = TypeVar("F", Bundle, MailFile)


class Salvage:
    """Lost bytes of the archive become zeros, which keeps the rest in place. Lost rows leave an empty database."""

    def __init__(self, folder: CrawlFolder, log: SalvagedLog) -> None:
        self._folder, self.log, self._shard = folder, log, log.shard
        self.faults: dict[str, Finding] = {}  # by file
        self.received: dict[int, int] = {}
        self._why_condemned = ""
        self._bundles: list[Bundle] = []
        self._lost_mail: dict[int, int] = {}  # the last batch to each target that cannot be read
        self._fetch_state()
        self._fetch_archive()
        self._fetch_mail()
        if log.fault:
            self.faults[log.fault.file] = log.fault

    def _fetch_state(self) -> None:
        try:
            Replica(self._folder, self.log).catch_up()
            with ShardReader(self._folder, self._shard) as reader:
                self.received = reader.mail_cursors("received")
        except StorageError:
            raise
        except (GossamerError, sqlite3.IntegrityError) as error:
            self._condemn(str(error).partition(". ")[0])

    def _condemn(self, reason: str) -> None:
        self._why_condemned, self.received = self._why_condemned or reason, {}
        os.truncate(self._folder.database_path(self._shard), 0)

    def _files(self, series: Callable[[Contents], Sequence[F]]) -> Iterator[tuple[F, bytes]]:
        """A running crawl may merge one away meanwhile, and then its successor is read."""
        log, seen = self.log, set[str]()
        waiting = list(series(log.contents(log.last())))
        while waiting:
            seen.add((each := waiting.pop(0)).file)
            data = log.storage.read(log.path(each.file))
            if data is None and each.file not in (contents := log.contents(log.last())).files:
                waiting = [other for other in series(contents) if other.file not in seen]
                continue
            if data is None:
                self._find("missing", each.file, f"the file is gone; it held {each.size:,} bytes")
            elif len(data) != each.size:
                kind = "truncated" if len(data) < each.size else "surplus"
                self._find(kind, each.file, f"it has {len(data):,} bytes, and should have {each.size:,}")
            yield each, (data or b"").ljust(each.size, b"\0")

    def _find(self, kind: str, file: str, detail: str) -> None:
        self.faults.setdefault(file, Finding(kind, self.log.path(file), None, None, detail))

    def _fetch_archive(self) -> None:
        for bundle, data in self._files(lambda contents: contents.archive):
            self._bundles.append(bundle)
            for piece, position in bundle.placed():
                (path := self._folder.warc_path(self._shard, piece.warc)).touch()
                with path.open("r+b") as file:
                    file.seek(piece.start)
                    file.write(data[position : position + piece.end - piece.start])

    def _fetch_mail(self) -> None:
        for mail, data in self._files(lambda contents: contents.mail):
            for target, span in mail.ranges.items():
                try:
                    batches = mail_in(self.log, mail.file, data[span.start : span.end])
                except GossamerError:
                    self._find("altered", mail.file, f"its links for shard {target} cannot be read")
                    self._lost_mail[target] = span.last
                else:
                    if not self._why_condemned:
                        Replica(self._folder, self.log).store_mail(target, batches, commit=1)

    def give_up_if_mail_is_owed(self, others: Sequence["Salvage"]) -> bool:
        """Only a rebuild can send again what another shard has yet to read. Says whether that was news."""
        is_owed = any(last > others[to].received.get(self._shard, 0) for to, last in self._lost_mail.items())
        if is_news := is_owed and not self._why_condemned:
            self._condemn("links that it sent to another shard were lost before they were read")
        return is_news

    def in_storage(self, finding: Finding) -> Finding:
        """A finding about the copy, in terms of the storage's own files."""
        if finding.kind == "database":
            return replace(finding, file=self.log.path("").rstrip("/"), detail=self._why_condemned or finding.detail)
        offset = finding.offset or 0
        for bundle in self._bundles:
            for piece, position in bundle.placed():
                is_its_file = finding.file.endswith(self._folder.warc_path(self._shard, piece.warc).name)
                if is_its_file and piece.start <= offset < piece.end:
                    place = None if finding.offset is None else position + offset - piece.start
                    return replace(finding, file=self.log.path(bundle.file), offset=place)
        return finding

    def stamps(self) -> Mapping[int, tuple[int, int]]:
        """What tells each local WARC file from one that has taken its place."""
        files = warc_files(self._folder, self._shard)
        return {warc: ((stat := path.stat()).st_ino, stat.st_mtime_ns) for warc, path in files.items()}
