"""The errors that gossamer raises on purpose. Each message names the cause and the remedy."""

import errno
from importlib.util import find_spec

from gossamer.logins import without_passwords as without_passwords

OUT_OF_MEMORY = "out of memory. Allow the command more, or give it fewer --workers; nothing committed is lost"


class GossamerError(Exception):
    """The work could not be done."""

    exit_code = 1

    def __str__(self) -> str:
        return without_passwords(super().__str__())


class UsageError(GossamerError, ValueError):
    """An option, URL, path or file cannot be used as given."""

    exit_code = 2


class IncompleteCrawl(GossamerError):
    """A complete crawl was required, and this one lacks something."""

    exit_code = 3


_MODULES = {"parquet": "pyarrow", "sql": "sqlalchemy"}  # any other extra is named after its module


def has_extra(extra: str, *modules: str) -> bool:
    return all(map(find_spec, modules or [_MODULES.get(extra, extra)]))


def is_out_of_memory(error: BaseException) -> bool:
    """Under a cap, the system, SQLite and the loader of libraries each say so in their own way."""
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or getattr(error, "sqlite_errorname", "") in ("SQLITE_IOERR_NOMEM", "SQLITE_IOERR_SHMMAP", "SQLITE_IOERR_MMAP")
        or (isinstance(error, ImportError) and "failed to map segment" in str(error))
    )


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Name the install command if an optional feature's modules are absent."""
    if not has_extra(extra, *modules):
        raise UsageError(
            f"{feature} needs the {extra} extra. In gossamer's source folder run: pip install '.[{extra}]'"
        )
