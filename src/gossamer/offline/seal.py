"""A checksum beside each derived database. SQLite keeps none, and would answer from damaged bytes without a word.

A file is sealed when its last connection closes, and checked before its first one opens.
"""

import threading
from contextlib import suppress
from pathlib import Path

from isal import isal_zlib

from gossamer.moving import patiently, remove
from gossamer.store.folder import write_atomically

# Closing any descriptor of a file drops all the locks that this process's connections hold on it. So a file is read
# only while it has no log, which is to say no connection, and no thread may open or close one meanwhile.
NO_OTHER_THREAD = threading.RLock()


class Seal:
    def __init__(self, database: Path) -> None:
        self._database, self._path, self._log = database, Path(f"{database}-sum"), Path(f"{database}-wal")

    def is_broken(self) -> bool:
        """Only a file that was touched since it was last checked is read."""
        with suppress(FileNotFoundError):
            if self._log.exists():
                if self._log.stat().st_size:  # it is being written, or its writer was killed
                    self.remove()
                return False
            checksum, _, touched = patiently(self._path.read_bytes).decode(errors="replace").partition(" ")
            now = self._database.stat()
            if touched == self._touched() and self._path.stat().st_mtime_ns > max(now.st_mtime_ns, now.st_ctime_ns):
                return False
            if found := self._measure():
                if found.partition(" ")[0] != checksum:
                    return self._path.exists()  # or a writer came and went meanwhile
                self._write(found)
        return False

    def renew(self) -> None:
        """Seal a file that has no seal, unless it is still in use."""
        with suppress(FileNotFoundError):
            if not self._path.exists() and (found := self._measure()):
                self._write(found)

    def remove(self) -> None:
        remove(self._path)

    def _touched(self) -> str:
        stat = self._database.stat()
        return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"

    def _measure(self) -> str | None:
        """None if another process has the file open, or changes it meanwhile."""
        touched, checksum = self._touched(), 0
        if self._log.exists():
            return None
        with self._database.open("rb", buffering=0) as file:
            while chunk := file.read(1 << 20):
                checksum = isal_zlib.crc32(chunk, checksum)
        return f"{checksum:08x} {touched}" if touched == self._touched() and not self._log.exists() else None

    def _write(self, text: str) -> None:
        with suppress(OSError):  # a full disk does not keep anybody from reading
            write_atomically(self._path, text.encode(), durable=False)
