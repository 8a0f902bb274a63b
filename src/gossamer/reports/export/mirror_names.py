"""The name of each file in a mirror. A browser takes the type of a file on disk from its suffix."""

import re
import sqlite3
from mimetypes import MimeTypes

from gossamer.output.page_files import folded, mark_of, name_of
from gossamer.store.tables import Closing
from gossamer.web.charsets import media_type

_TYPES = MimeTypes()  # Python's own table, the same on every system
_OWN_SUFFIX = re.compile(r"[^/](\.[a-z0-9]{1,10})$", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?<=.)\.x?html?$", re.IGNORECASE)
_RUN_BY_BROWSERS = re.compile(r"\.(?:[sx]?html?|xht|mht(?:ml)?|svgz?|x[ms]l)", re.IGNORECASE)
_SAYS_NOTHING = ("", "application/octet-stream")
_SUFFIXES = {"text/html": ".html", "text/javascript": ".js", "application/xml": ".xml"}


class MirrorNames(Closing):
    """No two files or folders get names that a disk which ignores case would take for one."""

    def __init__(self, reserved: tuple[str, ...]) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE names (folded TEXT PRIMARY KEY, name TEXT, is_folder) WITHOUT ROWID")
        self._db.execute("CREATE TABLE files (url TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID")
        for name in reserved:
            self._claim(name, "", "", is_folder=False)

    def close(self) -> None:
        self._db.close()

    def add(self, url: str, content_type: str) -> None:
        suffix = _suffix(url, media_type(content_type)[0])
        ending = _PAGE_SUFFIX if suffix == ".html" else re.compile(f"(?<=.){re.escape(suffix)}$")
        *folders, stem = name_of(url, ending).split("/")
        place = ""
        for folder in folders:
            place = self._claim(place + folder, "", folder, is_folder=True) + "/"
        self._db.execute("INSERT INTO files VALUES (?, ?)", (url, self._claim(place + stem, suffix, url, False)))

    def __getitem__(self, url: str) -> str:
        return str(self._db.execute("SELECT name FROM files WHERE url = ?", (url,)).fetchone()[0])

    def _claim(self, stem: str, suffix: str, owner: str, is_folder: bool) -> str:
        """Folders that differ only in case are one, in the spelling that came first."""
        query = "SELECT name, is_folder FROM names WHERE folded = ?"
        while taken := self._db.execute(query, (folded(stem + suffix),)).fetchone():
            if is_folder and taken[1]:
                return str(taken[0])
            stem += mark_of(owner)
        self._db.execute("INSERT INTO names VALUES (?, ?, ?)", (folded(stem + suffix), stem + suffix, is_folder))
        return stem + suffix


def _suffix(url: str, essence: str) -> str:
    if essence in _SUFFIXES:
        return _SUFFIXES[essence]
    own = "".join(_OWN_SUFFIX.findall(url.partition("?")[0]))
    if own and _TYPES.types_map[True].get(own.lower()) == essence:
        return own
    usual = essence not in _SAYS_NOTHING and _TYPES.guess_extension(essence, strict=False)
    return usual or (own if own and not _RUN_BY_BROWSERS.fullmatch(own) else ".bin")
