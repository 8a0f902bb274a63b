"""What an output file's name says about its content."""

import os
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path, PurePath

from gossamer.errors import UsageError

_BY_SUFFIX = {name: name for name in ("jsonl", "json", "csv", "tsv")}
# A file so named that held something else would only fail later, in another program.
_OTHER_PROGRAMS = re.compile(r"parquet|feather|arrow|xlsx?|ods|docx?|pdf|png|svg|html?|xml|db|sqlite3?|zip|zst|bz2|xz")


def file_named(output: str | None) -> Path | None:
    """None for stdout."""
    return Path(output) if output and output != "-" else None


def is_terminal(output: str | None) -> bool:
    return not file_named(output) and sys.stdout.isatty()


def is_gzip(name: str | os.PathLike[str]) -> bool:
    return PurePath(name).suffix.lower() == ".gz"


def format_suffix(name: str | os.PathLike[str]) -> str:
    """`csv` for both x.CSV and x.csv.gz."""
    path = PurePath(name)
    return (path.with_suffix("") if is_gzip(path) else path).suffix[1:].lower()


def chosen_format(
    format_: str | None, output: str | None, by_suffix: Mapping[str, str] | None = None, default: str | None = None
) -> str:
    """The format asked for, else the one the file's name implies, else `default` or what suits the destination."""
    if format_:
        return format_
    if path := file_named(output):
        formats = {**_BY_SUFFIX, **(by_suffix or {})}
        check_suffix(path, formats)
        return formats.get(format_suffix(path), default or "jsonl")
    return default or ("table" if sys.stdout.isatty() else "jsonl")


def check_suffix(output: str | Path, written: Collection[str]) -> None:
    """Refuse a name that promises a format which this command does not write."""
    suffix = format_suffix(output)
    if suffix not in written and _OTHER_PROGRAMS.fullmatch(suffix):
        names = ", ".join(f".{each}" for each in written)
        export = " `gossamer export` writes Parquet and SQL." if suffix.startswith(("parquet", "db", "sqlite")) else ""
        raise UsageError(f"This command writes no .{suffix} file. End the name in one of: {names}.{export}")
