"""A folder's files by name. Every name is looked up in a listing, so case counts on any system and none leads out."""

import os
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from gossamer.errors import GossamerError

_SEARCHED_THOUGH_HIDDEN = (".github", ".gitlab", ".well-known")
_NEVER_CONTENT = (".git", ".hg", ".svn")


class Kind(Enum):
    """Those that cannot be served say why."""

    FILE = "file"
    FOLDER = "folder"
    ABSENT = "no such file"
    DANGLING = "a symlink to nothing"
    LEADS_OUT = "a symlink that leads out of the folder"
    SPECIAL = "not a regular file"


class Node(NamedTuple):
    kind: Kind
    path: str  # within the tree, with slashes. A folder's ends in one, and is the real one if a symlink led to it


class Tree:
    def __init__(self, root: Path) -> None:
        self.root, self._real = root, os.path.join(os.path.realpath(root), "")
        self._listings: dict[str, dict[str, Node]] = {}
        self.unsearched: list[str] = []
        self.leading_out: list[str] = []

    def listing(self, folder: str) -> dict[str, Node]:
        if folder not in self._listings:
            try:
                with os.scandir(self._real + folder) as entries:
                    self._listings[folder] = dict(sorted((each.name, self._node(folder, each)) for each in entries))
            except OSError as error:
                raise self._unreadable(folder, error) from error
        return self._listings[folder]

    def _node(self, folder: str, entry: os.DirEntry[str]) -> Node:
        path = real = folder + entry.name
        if entry.is_symlink():
            target = os.path.join(os.path.realpath(entry.path), "")
            if not target.startswith(self._real):
                return Node(Kind.LEADS_OUT, path)
            if not os.path.exists(entry.path):
                return Node(Kind.DANGLING, path)
            real = target.removeprefix(self._real).replace(os.sep, "/").rstrip("/")
        if entry.is_dir():
            return Node(Kind.FOLDER, real and f"{real}/")
        return Node(Kind.FILE if entry.is_file() else Kind.SPECIAL, path)

    def find(self, names: list[str]) -> Node:
        """What lies at a path, or what ends the way there. An absent name comes with the folder that lacks it."""
        node = Node(Kind.FOLDER, "")
        for name in names:
            if node.kind is not Kind.FOLDER:
                return Node(Kind.ABSENT, node.path) if node.kind is Kind.FILE else node
            node = self.listing(node.path).get(name) or Node(Kind.ABSENT, node.path + name)
        return node

    def first_file(self, folder: str, names: tuple[str, ...]) -> str | None:
        nodes = filter(None, map(self.listing(folder).get, names))
        return next((node.path for node in nodes if node.kind is Kind.FILE), None)

    def in_other_case(self, path: str) -> str | None:
        """What a laptop's file system would have found, and a server's will not."""
        folder, slash, name = path.rpartition("/")
        others = self._listings.get(folder + slash, ())
        return next((other for other in others if other != name and other.casefold() == name.casefold()), None)

    def walk(self) -> Iterator[str]:
        """Every file, once. Hidden folders and installed packages are served, but not searched."""
        pending = [""]
        for folder in pending:
            for name, (kind, path) in self.listing(folder).items():
                if kind is Kind.FILE:
                    yield path
                elif kind is Kind.LEADS_OUT:
                    self.leading_out.append(path)
                elif kind is not Kind.FOLDER or path != f"{folder}{name}/" or name in _NEVER_CONTENT:
                    continue
                elif name == "node_modules" or (name.startswith(".") and name not in _SEARCHED_THOUGH_HIDDEN):
                    self.unsearched.append(path)
                else:
                    pending.append(path)

    def size(self, path: str) -> int:
        try:
            return os.stat(self._real + path).st_size
        except OSError as error:
            raise self._unreadable(path, error) from error

    def read(self, path: str) -> bytes:
        try:
            with open(self._real + path, "rb", buffering=0) as file:
                return file.readall()
        except OSError as error:
            raise self._unreadable(path, error) from error

    def _unreadable(self, path: str, error: OSError) -> GossamerError:
        return GossamerError(f"Cannot read {self.root / path}: {error.strerror}. The check would not be complete.")
