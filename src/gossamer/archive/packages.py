"""The WARC files in a WACZ package, unpacked for `import`."""

import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from gossamer.errors import UsageError

MAX_EXPANSION = 200  # times the package's own size

_ZIP_MAGIC = b"PK\x03\x04"
_ARCHIVE = re.compile(r"\.(?:w?arc(?:\.gz)?|wacz)$", re.IGNORECASE)
_CHUNK = 1 << 16


class Source(NamedTuple):
    name: str  # as the user knows it
    path: Path
    is_member: bool = False  # of a package, whose other members may be sound


def sources_in(paths: Iterable[Path], scratch: Path, notice: Callable[[str], None]) -> Iterator[Source]:
    """Each file itself, or else the archives that it packs."""
    for path in paths:
        for source in _opened(Source(str(path), path), scratch, notice):
            yield from _opened(source, scratch, notice)  # a download of several crawls is a WACZ of WACZs


def _opened(source: Source, scratch: Path, notice: Callable[[str], None]) -> list[Source]:
    with source.path.open("rb") as file:
        if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC:
            return [source]
    try:
        package = ZipFile(source.path)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise UsageError(f"{source.name} is cut short or damaged: {error}. Copy or download it again.") from error
    with package:
        members = [each for each in package.infolist() if _is_archive(each.filename)]
        size = sum(member.file_size for member in members)
        if not members:
            raise UsageError(f"{source.name} is a ZIP file with no WARC file in it. Name a WACZ or WARC file.")
        if size > MAX_EXPANSION * source.path.stat().st_size:
            raise UsageError(f"{source.name} unpacks to over {MAX_EXPANSION} times its size. Unzip it yourself.")
        scratch.mkdir(exist_ok=True)
        if size > shutil.disk_usage(scratch).free:
            raise UsageError(f"There is no room to unpack the {size:,} bytes in {source.name}. Import to another disk.")
        return [_unpacked(package, each, f"{each.filename} in {source.name}", scratch, notice) for each in members]


def _is_archive(name: str) -> bool:
    return _ARCHIVE.search(name) is not None and not name.startswith("__MACOSX/")


def _unpacked(package: ZipFile, member: ZipInfo, name: str, scratch: Path, notice: Callable[[str], None]) -> Source:
    """Under a name of our own, of which only the suffix comes from the package."""
    with NamedTemporaryFile(suffix=_ARCHIVE.findall(member.filename)[0], dir=scratch, delete=False) as copy:
        copy.writelines(_chunks(package, member, name, notice))
    return Source(name, Path(copy.name), is_member=True)


def _chunks(package: ZipFile, member: ZipInfo, name: str, notice: Callable[[str], None]) -> Iterator[bytes]:
    expected, crc = member.CRC, 0
    del member.CRC  # or zipfile would check it, and withhold the last bytes of a damaged member
    try:
        with package.open(member) as packed:
            while chunk := packed.read(_CHUNK):
                crc = zlib.crc32(chunk, crc)
                yield chunk
        if crc != expected:
            raise BadZipFile("its checksum is wrong")
    except (BadZipFile, EOFError, OSError, zlib.error, ValueError) as error:
        notice(f"{name} is damaged: {str(error) or 'it ends early'}. What could be read was kept.")
    except (NotImplementedError, RuntimeError) as error:
        cause = "it is encrypted" if member.flag_bits & 1 else error
        raise UsageError(f"Cannot unpack {name}: {cause}. Unzip it yourself.") from error
