"""Two ways to run SPARQL: on an Oxigraph database in a folder, and on an endpoint over HTTP."""

import os
import sqlite3
import threading
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from pyoxigraph import RdfFormat, Store, Triple, parse

from gossamer.errors import GossamerError, UsageError
from gossamer.lock import FileLock
from gossamer.spec.stores.choice import check_options

_LOCK_PATIENCE = 30


class Embedded:
    """The database admits one process at a time, so it is open only while it is in use."""

    def __init__(self, folder: str) -> None:
        self.location = str(Path(folder).expanduser().absolute())
        self._held = threading.local()

    @contextmanager
    def session(self) -> Iterator[None]:
        if hasattr(self._held, "store"):
            yield
            return
        lock = FileLock(Path(self.location) / "gossamer.lock")
        try:
            Path(self.location).mkdir(parents=True, exist_ok=True)
            if not lock.acquire(_LOCK_PATIENCE):
                raise TimeoutError("another process is using it")
            self._held.store = Store(self.location)
            yield
        except (OSError, RuntimeError, sqlite3.Error) as error:
            raise GossamerError(
                f"Cannot use the triple store {self.location}: {error}. If a server has it open, "
                "set crawlspec.location to that server's URL."
            ) from error
        finally:
            vars(self._held).clear()  # which closes the database
            lock.release()

    def construct(self, query: str) -> list[Triple]:
        with self.session():
            return list(self._held.store.query(query))

    def update(self, update: str) -> None:
        with self.session():
            self._held.store.update(update)


class Endpoint:
    """The SPARQL 1.1 protocol. A bare server address, or one ending in /query, has its updates at /update."""

    def __init__(self, url: str, options: Mapping[str, Any]) -> None:
        check_options(options, "update_url", "token_variable", "user", "password_variable", "timeout")
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in parts.netloc:
            raise UsageError(
                "crawlspec.location must be a folder or an http(s) URL. A login goes in crawlspec.options."
            )
        self.location = url if parts.path.strip("/") else url.rstrip("/") + "/query"
        beside = self.location.removesuffix("query") + "update"
        self._update_url = options.get("update_url") or (beside if self.location.endswith("/query") else url)
        self._timeout = options.get("timeout", 30)
        self._authorization = None
        if variable := options.get("token_variable"):
            self._authorization = f"Bearer {_secret(variable)}"
        elif (user := options.get("user")) and (variable := options.get("password_variable")):
            self._authorization = "Basic " + b64encode(f"{user}:{_secret(variable)}".encode()).decode()

    def session(self) -> AbstractContextManager[None]:
        return nullcontext()

    def construct(self, query: str) -> list[Triple]:
        reply = self._post(self.location, "application/sparql-query", query)
        try:
            return [quad.triple for quad in parse(reply, RdfFormat.TURTLE)]
        except SyntaxError as error:
            raise GossamerError(f"{self.location} did not answer in RDF. Is it a SPARQL query endpoint?") from error

    def update(self, update: str) -> None:
        self._post(self._update_url, "application/sparql-update", update)

    def _post(self, url: str, media_type: str, text: str) -> bytes:
        headers = {"Content-Type": media_type, "Accept": "application/n-triples, text/turtle"}
        request = Request(url, text.encode(), headers)
        if self._authorization:
            request.add_unredirected_header("Authorization", self._authorization)
        try:
            with urlopen(request, timeout=self._timeout) as reply:
                return bytes(reply.read())
        except HTTPError as error:
            with error:
                cause = f"HTTP {error.code} {error.read(200).decode(errors='replace')!r}"
        except (OSError, HTTPException) as error:
            cause = str(getattr(error, "reason", error))
        raise GossamerError(f"Cannot use the SPARQL endpoint {url}: {cause}. Check crawlspec.location and the login.")


def _secret(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise UsageError(f"The spec store's login is in the environment variable {variable}, which is not set.")
    return value
