"""The errors that gossamer raises on purpose. Each message names the cause and the remedy."""

from importlib.util import find_spec

from gossamer.logins import without_passwords as without_passwords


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


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Name the install command if an optional feature's modules are absent."""
    if not has_extra(extra, *modules):
        raise UsageError(
            f"{feature} needs the {extra} extra. In gossamer's source folder run: pip install '.[{extra}]'"
        )
