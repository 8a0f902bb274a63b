"""Real manuals from Debian's packages, the topics that their authors file pages under, and URLs that hide both."""

import hashlib
import html
import os
import posixpath
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawls import REALWEB

SHARE = REALWEB / "root/usr/share"
MANUALS = Path(os.environ.get("MANUALS", Path(tempfile.gettempdir(), "manuals")))  # those that the lab lacks
MODEL = "Xenova/all-MiniLM-L6-v2"
_TABLES = Path(__file__).with_name("topics")
_HREF = re.compile(r'\bhref="([^"#][^"]*)"')


class Task(NamedTuple):
    """A topic, and the paths under which the site's authors keep it.

    So that the training also sees subjects that have no section, "@" marks an entity, and "~" a pattern in place of
    the paths: a page is wanted if it has that once for an entity, or five times for a topic.
    """

    site: str
    topic: str
    prefixes: tuple[str, ...]

    @property
    def preference(self) -> dict[str, list[str]]:
        return {"entity": [self.topic[1:]]} if self.topic[0] == "@" else {"topic": [self.topic]}


def _rows(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (_TABLES / f"{name}.tsv").read_text().splitlines()]


def read_tasks(name: str, sites: str = "") -> list[Task]:
    """A table's topics; only those on some sites, if these are named."""
    tasks = (Task(site, topic, tuple(prefixes.split())) for site, topic, prefixes in _rows(name))
    return [task for task in tasks if not sites or task.site in sites.split(",")]


def opaque(path: str) -> str:
    return "/" + hashlib.sha1(path.encode()).hexdigest()[:12]


def _unpacked(package: str, root: str) -> Path:
    if (SHARE / root).is_dir():
        return SHARE / root
    if not (MANUALS / "usr/share" / root).is_dir():
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(scratch).glob("*.deb"), MANUALS], check=True)
    return MANUALS / "usr/share" / root


class Site:
    def __init__(self, name: str) -> None:
        package, root, first = next(row[1:] for row in _rows("sites") if row[0] == name)
        self.name, self.root, self.first = name, _unpacked(package, root), opaque(first)
        files = (file.relative_to(self.root).as_posix() for file in self.root.rglob("*.html") if file.is_file())
        self.paths = {opaque(path): path for path in files}
        self._resolved = cache(self._resolve)

    def wanted(self, task: Task) -> set[str]:
        if task.prefixes[0][0] == "~":
            said, least = re.compile(task.prefixes[0][1:]).findall, 1 if task.topic[0] == "@" else 5
            return {target for target in self.paths if len(said(self._source(target)[1])) >= least}
        return {target for target, path in self.paths.items() if path.startswith(task.prefixes)}

    def _resolve(self, folder: str, href: str) -> str | None:
        hidden = opaque(posixpath.normpath(posixpath.join(folder, unquote(html.unescape(href).partition("?")[0]))))
        return hidden if hidden in self.paths else None

    def _source(self, target: str) -> tuple[str, str]:
        path = self.paths[target]
        return posixpath.dirname(path), (self.root / path).read_text("utf-8", "replace")

    def body(self, target: str) -> bytes:
        folder, source = self._source(target)

        def hide(match: re.Match[str]) -> str:
            hidden = self._resolved(folder, match[1].partition("#")[0])
            return f'href="{hidden}"' if hidden else ""

        return _HREF.sub(hide, source).encode()

    def links(self, target: str) -> set[str]:
        folder, source = self._source(target)
        hrefs = {href.partition("#")[0] for href in _HREF.findall(source)}
        return {hidden for href in hrefs if (hidden := self._resolved(folder, href))}
