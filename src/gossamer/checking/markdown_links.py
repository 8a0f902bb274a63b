"""A Markdown file is read in its repository, where some links mean other things than on a static host."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from gossamer.checking.tree import Kind, Tree

_INDEX_FILES = ("index.md", "README.md", "readme.md", "Readme.md", "_index.md", "index.html", "index.htm")
_ELSEWHERE = re.compile(r"//|[A-Za-z][A-Za-z0-9+.-]*:")
_LINES = re.compile(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?")


def meant_by(tree: Tree, file: str, leave_out: Callable[[str, str], object], href: str) -> str | None:
    """The link as a static host must be asked for it. None if there is nothing to check, or no way to."""
    if "{{" in (spelled := unquote(href)) or "{%" in spelled:
        leave_out("templates", f"{spelled} in {file}")
        return None
    if _ELSEWHERE.match(href):
        return href
    address, _, fragment = href.partition("#")
    anchor = f"#{fragment}" if fragment and not _LINES.fullmatch(fragment) else ""
    if not (written := address.partition("?")[0]):
        return address + anchor
    path = posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(written, errors="surrogateescape")))
    names = [name for name in path.split("/") if name not in ("", ".")]
    if names[:1] == [".."]:
        leave_out("above_folder", f"{href} in {file}")
        return None
    if (node := tree.find(names)).kind is Kind.FOLDER:  # a repository lists one that has no index
        index = tree.first_file(node.path, _INDEX_FILES)
        return index and f"{written.rstrip('/')}/{posixpath.basename(index)}{anchor}"
    return address + anchor
