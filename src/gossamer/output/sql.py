"""A user's own database: connecting to it, and what its dialects do differently. Needs the sql extra."""

import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from gossamer.errors import GossamerError, UsageError, require_extra
from gossamer.output.files import whole_path

_DRIVERS = {"sqlite": "pysqlite", "postgresql": "pg8000", "mysql": "pymysql", "mariadb": "pymysql"}
_EXAMPLES = "sqlite:///file.db, postgresql://USER:PASSWORD@HOST/DB or mysql://USER:PASSWORD@HOST/DB"
_CONNECT_SECONDS = 15


def text_type(*, exact: bool) -> Any:
    """MySQL's TEXT holds only 64 kB, and by default compares without case, which would take /A for /a."""
    long_text = mysql.LONGTEXT(charset="utf8mb4", collation="utf8mb4_bin" if exact else None)
    return sa.Text().with_variant(long_text, "mysql", "mariadb")


def text_index(name: str, column: str | sa.Column[Any]) -> sa.Index:
    """A URL can be too long for a B-tree's key."""
    return sa.Index(name, column, postgresql_using="hash", mysql_length=190, mariadb_length=190)


def insert_rows(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if connection.dialect.driver == "pg8000":  # its executemany makes several round trips a row
        quote = connection.dialect.identifier_preparer.quote
        names = ", ".join(quote(column.name) for column in table.columns)
        marks = ", ".join([f"({', '.join(['%s'] * len(table.columns))})"] * len(rows))
        values = tuple(row[column.key] for row in rows for column in table.columns)
        connection.exec_driver_sql(f"INSERT INTO {quote(table.name)} ({names}) VALUES {marks}", values)
    else:
        connection.execute(table.insert(), rows)


@contextmanager
def connected(address: str | Path) -> Iterator[tuple[sa.Connection, str]]:
    """A connection, and a name for it without the password. Commits when the block ends without an error."""
    url = sa.URL.create("sqlite", database=str(address)) if isinstance(address, Path) else _parse(address)
    name = str(address) if isinstance(address, Path) else url.set(query={}).render_as_string(hide_password=True)
    with ExitStack() as stack:
        if url.get_backend_name() == "sqlite" and not url.query and not (path := Path(url.database or "")).exists():
            url = url.set(database=str(stack.enter_context(whole_path(path))))  # a failure would leave empty tables
        yield stack.enter_context(_transaction(url, name)), name


@contextmanager
def _transaction(url: sa.URL, name: str) -> Iterator[sa.Connection]:
    try:
        engine = _engine(url)
        connection = engine.connect()
    except (ImportError, TypeError, ValueError, sa.exc.ArgumentError) as error:
        raise UsageError(f"Cannot use {name}: {error}. Check its driver and its parameters.") from error
    except (OSError, sa.exc.DBAPIError) as error:
        raise GossamerError(
            f"Cannot open {name}: {_cause(error)}. Check the address and the login, and that the database exists."
        ) from error
    try:
        with connection, connection.begin():
            yield connection
    except sa.exc.DBAPIError as error:
        raise GossamerError(f"{name} refused the export: {_cause(error)}. Fix that and export again.") from error


def _parse(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        raise UsageError(f"The SQL URL cannot be read. Write it as {_EXAMPLES}.") from None
    if "@" in (url.host or ""):
        raise UsageError("The SQL URL has more than one @. Write an @ in the password as %40.")
    url = url.set(drivername="postgresql") if url.drivername == "postgres" else url
    if url.get_backend_name() not in _DRIVERS:
        raise UsageError(f"Cannot export to {url.get_backend_name()}:// addresses. Use {_EXAMPLES}.")
    if url.database in (None, "", ":memory:"):
        raise UsageError(f"The SQL URL names no database. Write it as {_EXAMPLES}.")
    return url


def _engine(url: sa.URL) -> sa.Engine:
    if "+" not in url.drivername:
        url = url.set(drivername=f"{url.drivername}+{_DRIVERS[url.drivername]}")
    driver = url.get_driver_name()
    arguments: dict[str, Any] = {}
    if driver in ("pg8000", "pymysql"):
        require_extra("sql", f"Export to {url.get_backend_name()}", driver)
    if driver == "pymysql":
        arguments = {"charset": "utf8mb4", "connect_timeout": _CONNECT_SECONDS}
    elif driver == "pg8000":
        arguments = {"ssl_context": _postgres_tls(url.query)}
        url = url.difference_update_query(["sslmode", "sslrootcert"])
    return sa.create_engine(url, connect_args=arguments, poolclass=sa.NullPool, hide_parameters=True)


def _postgres_tls(query: Mapping[str, Any]) -> ssl.SSLContext | bool | None:
    """libpq's `sslmode`, which hosted databases put in their URLs, in the terms of pg8000."""
    mode = query.get("sslmode", "prefer")
    unverified = {"disable": False, "allow": None, "prefer": None, "require": True}
    if mode in unverified:
        return unverified[mode]
    if mode not in ("verify-ca", "verify-full"):
        raise ValueError(f"there is no sslmode {mode}")
    context = ssl.create_default_context(cafile=query.get("sslrootcert"))
    context.check_hostname = mode == "verify-full"
    return context


def _cause(error: Exception) -> str:
    """The server's own words, without the statement."""
    details = (getattr(error, "orig", None) or error).args
    last = details[-1] if details else error
    return str(last.get("M", last) if isinstance(last, dict) else last).partition("\n")[0].rstrip(".")
