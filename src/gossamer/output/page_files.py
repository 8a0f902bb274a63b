"""A folder with a file for each page. Whatever its URL, the file lies inside, under a name that any system takes."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from hashlib import sha1
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gossamer.errors import UsageError
from gossamer.output.files import whole_file

_LONGEST_NAME = 80  # bytes
_LONGEST_PATH = 160  # bytes, which leaves 100 of Windows' 260 for the folder itself
_UNSAFE = re.compile(r'[<>:"/\\|?*~]|^[. ]|[. ]$')  # a tilde could spell the short name of another file
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?<=.)\.(?:x?html?|md|txt)$", re.IGNORECASE)


def names_a_folder(output: str | None) -> bool:
    return bool(output and output != "-" and (output.endswith(("/", os.sep)) or os.path.isdir(output)))


def write_page_files(
    pages: Iterable[tuple[str, str | bytes]], folder: Path, suffix: str, is_new: Callable[[str], bool]
) -> int:
    """Write each URL's text or bytes, and return their number. `is_new` remembers the names that it is asked about."""
    count, root = 0, folder.resolve()
    for url, text in pages:
        name = name_of(url)
        while not is_new(folded(name)):
            name += mark_of(url)
        path = root / f"{name}{suffix}"
        if not path.resolve().is_relative_to(root):
            raise UsageError(f"A symbolic link leads {path} out of {folder}. Remove it, or name another folder.")
        with whole_file(path) as file:
            file.write(text if isinstance(text, bytes) else text.encode(errors="backslashreplace"))
        count += 1
    return count


def folded(name: str) -> str:
    """As a disk that ignores case compares it."""
    return name.casefold().upper()


def name_of(url: str, suffix: re.Pattern[str] = _PAGE_SUFFIX) -> str:
    """A relative path, without the URL's own `suffix`. Other URLs may get the same."""
    parts = urlsplit(url)
    *folders, last = [parts.netloc.rpartition("@")[2], *map(unquote, parts.path.split("/")[1:])]
    last = "_".join(
        filter(None, [suffix.sub("", last) or "index", unquote(parts.query), unquote(parts.fragment).strip("/!")])
    )
    # No folder ends as a file does, so that neither stands in the other's way.
    names = [name + "_" * bool(_PAGE_SUFFIX.search(name)) for name in map(safe_name, filter(None, folders))]
    names.append(safe_name(last))
    if len("/".join(names).encode()) > _LONGEST_PATH:
        return f"{names[0]}/{_cut(names[-1], _LONGEST_NAME - 10)}{mark_of(url)}"
    return "/".join(names)


def safe_name(name: str) -> str:
    name = "".join(letter if letter.isprintable() else "_" for letter in unicodedata.normalize("NFC", name))
    name = _UNSAFE.sub("_", _cut(name, _LONGEST_NAME))
    return f"_{name}" if _DEVICE.match(name) else name


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore")


def mark_of(url: str) -> str:
    return f"-{sha1(url.encode()).hexdigest()[:8]}"
