"""The specs of a `gossamer serve` on another machine."""

import json
import os
from collections.abc import Iterator, Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from gossamer.errors import GossamerError, UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec, Problem
from gossamer.spec.stores.base import SpecStore
from gossamer.spec.stores.choice import check_options


class ServiceStore(SpecStore):
    def __init__(self, url: str | None, options: Mapping[str, Any]) -> None:
        check_options(options, "token_variable", "timeout")
        parts = urlsplit(url or "")
        if not url or parts.scheme not in ("http", "https") or "@" in parts.netloc or parts.query:
            raise UsageError(
                "crawlspec.location must be the address of a `gossamer serve`, such as http://127.0.0.1:8765."
            )
        super().__init__(url.rstrip("/").removesuffix("/api/specs"))
        token_variable = options.get("token_variable", "GOSSAMER_TOKEN")
        self._token, self._timeout = os.environ.get(token_variable, "").strip(), options.get("timeout", 30)
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise UsageError(f"The spec store needs its token. Put it in the environment variable {token_variable}.")

    def create(self, spec: CrawlSpec) -> bool:
        status, reply = self._ask("", (200, 201, 409, 422), spec.to_json().encode())
        if status == 422:
            error = reply["error"]
            raise InvalidSpec([Problem(**each) for each in error["problems"]] or [Problem("", error["message"])])
        return status == 201

    def find(self, id: str) -> CrawlSpec | None:
        status, reply = self._ask("/" + quote(id, safe="", errors="replace"), (200, 404))
        return CrawlSpec.from_dict(reply) if status == 200 else None

    def scan(self) -> Iterator[CrawlSpec]:
        offset = 0
        while offset is not None:
            _, reply = self._ask(f"?offset={offset}&limit=1000", (200,))
            yield from map(CrawlSpec.from_dict, reply["items"])
            offset = reply["next_offset"]

    def _ask(self, tail: str, expected: tuple[int, ...], body: bytes | None = None) -> tuple[int, Any]:
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        request = Request(f"{self.location}/api/specs{tail}", body, headers)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            try:
                response = urlopen(request, timeout=self._timeout)
            except HTTPError as refusal:
                response = refusal
            with response:
                status, reply = response.status, json.load(response)
            message = reply["error"]["message"] if status >= 400 else ""
            if status in expected:
                return status, reply
            cause = f"HTTP {status}, {message.rstrip('.')}"
        except (OSError, HTTPException) as error:
            cause = str(getattr(error, "reason", error))
        except (ValueError, LookupError, TypeError):
            cause = "the answer is not gossamer's"
        raise GossamerError(f"Cannot use the spec store {self.location}: {cause}. Check its address and the token.")
