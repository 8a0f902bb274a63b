"""Calls a handler, and turns what it yields into what can be stored. Nothing is written."""

import json
import os
import re
import traceback
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from gossamer.crawler.scraping.habits import advice_on
from gossamer.crawler.scraping.handlers import Handlers, plain_name
from gossamer.crawler.scraping.request_data import pack_data, unpack_data
from gossamer.output.escaping import clip, storable_text
from gossamer.page.page import Page
from gossamer.page.requests import Request
from gossamer.store.calls import Call
from gossamer.web.keys import request_key

MAX_REQUESTS = 100_000  # from one call
MAX_BYTES = 100_000_000  # of its items, and of its requests' data and bodies
# Headers that change from page to page or from session to session, while what is asked for stays the same.
_is_incidental = re.compile("^(?:referer|origin|content-type|authorization|cookie)$|[cx]srf|nonce|verification").search
_OURS = str(Path(__file__).parents[2])


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, str | os.PathLike):  # a subclass, as some headers are
        return str(value)
    hint = "; take its .text" if hasattr(value, "text") else ""
    raise TypeError(f"an item cannot hold a value of type {type(value).__name__}{hint}")


_encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode


@dataclass(slots=True)
class Output:
    items: list[bytes] = field(default_factory=list)
    requests: list[tuple[str, Call]] = field(default_factory=list)  # with their keys
    invalid: list[str] = field(default_factory=list)
    size: int = 0


@dataclass(slots=True)
class Fault:
    summary: str
    traceback: str


class Caller:
    def __init__(self, handlers: Handlers) -> None:
        self._handlers = handlers

    async def call(self, call: Call, page: Page, on_wait: Callable[[], None]) -> Output | Fault:
        """All or nothing. `on_wait` is told when the handler proves to be async."""
        output = Output()
        try:
            if (handler := self._handlers.by_name.get(call.handler)) is None:
                raise LookupError(f"the scraper has no handler {call.handler} any more; --offline starts it afresh")
            vars(page).update(data=unpack_data(call.data, self._handlers), requested_url=call.requested_url or page.url)
            vars(page).pop("json", None)  # an earlier call may have changed it into an item
            answer = handler(page)
            if isinstance(answer, Awaitable):
                on_wait()
                answer = await answer
            if isinstance(answer, AsyncIterable):
                on_wait()
                async for each in answer:
                    self._take(each, call, output)
            else:
                is_one = isinstance(answer, Mapping | str) or not isinstance(answer, Iterable)
                for each in [answer] if is_one else answer:
                    self._take(each, call, output)
        except (Exception, SystemExit) as error:
            return fault_of(error)
        return output

    def _take(self, yielded: Any, call: Call, output: Output) -> None:
        """At once, since the handler may go on to change it."""
        if isinstance(yielded, Request):
            self._take_request(yielded, call, output)
        elif isinstance(yielded, dict | Struct | Mapping) or is_dataclass(type(yielded)):
            output.items.append(line := _as_json(yielded))
            output.size += len(line) + 1
        elif yielded is not None:
            hint = (
                "page.follow(url) makes a request"
                if isinstance(yielded, str)
                else "an item is a dict, a dataclass or a Struct"
            )
            raise TypeError(f"a handler cannot yield {clip(repr(yielded), 60)}; {hint}")
        if output.size > MAX_BYTES or len(output.requests) + len(output.invalid) > MAX_REQUESTS:
            raise OverflowError(f"a page may give at most {MAX_REQUESTS:,} requests and {MAX_BYTES // 10**6} MB")

    def _take_request(self, request: Request, parent: Call, output: Output) -> None:
        if request.fault:
            output.invalid += [request.url] * request.is_for_the_web
            return
        name = parent.handler if request.handler is None else self._handlers.name_of(request.handler)
        if name is None:
            raise TypeError(
                f"{plain_name(request.handler)} cannot be a handler, since a later run could not find it by name. "
                "Define or import it outside the other handlers, refer to it by its name, and pass it values as data"
            )
        data = pack_data(request.data, self._handlers)
        headers = {header: str(value) for header, value in request.headers.items()}
        call = Call(parent.generation, name, data, request.again, request.body, headers)
        output.requests.append((_key_of(request, headers), call))
        output.size += len(data) + len(request.body)


def _key_of(request: Request, headers: Mapping[str, str]) -> str:
    if request.method == "GET" and not headers:
        return request.url
    lowered = ((name.lower(), value) for name, value in headers.items())
    telling = sorted(each for each in lowered if not _is_incidental(each[0]))
    return request_key(request.method, request.url, request.body, telling)


def _as_json(item: Any) -> bytes:
    item = asdict(item) if is_dataclass(type(item)) else item  # the encoder skips a default that only the class holds
    try:
        line = _encode(item)
    except UnicodeEncodeError:  # half a surrogate pair, which JSON from a server can hold
        line = storable_text(json.dumps(msgspec.to_builtins(item, enc_hook=_plain), ensure_ascii=False)).encode()
    if not line.startswith(b"{"):
        raise TypeError("an item needs named fields, so a Struct cannot be array_like")
    return line


def fault_of(error: BaseException) -> Fault:
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith((_OURS, "<frozen "))]
    last = trace.stack[-1] if trace.stack else None
    place = f" ({Path(last.filename).name}, line {last.lineno}, in {last.name})" if last else ""
    summary = clip(f"{type(error).__name__}: {error}".removesuffix(": "), 300) + advice_on(error) + place
    return Fault(storable_text(summary), storable_text(clip("".join(trace.format()), 20_000)))
