"""What an output file's name says about its content."""

import os
from pathlib import PurePath


def is_gzip(name: str | os.PathLike[str]) -> bool:
    return PurePath(name).suffix.lower() == ".gz"


def format_suffix(name: str | os.PathLike[str]) -> str:
    """`csv` for both x.CSV and x.csv.gz."""
    path = PurePath(name)
    return (path.with_suffix("") if is_gzip(path) else path).suffix[1:].lower()
