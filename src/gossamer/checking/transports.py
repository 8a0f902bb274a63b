"""Transports that answer for the production address, from a folder or from a staging site."""

import time
from http import HTTPStatus

from gossamer.checking.addresses import BaseUrl
from gossamer.checking.static_site import StaticSite
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.transport import Request, Transport
from gossamer.frontier.scope import site_of
from gossamer.reasons import Why
from gossamer.web.urls import target_of


class _StandIn(Transport):
    """What it does not answer itself goes to the network, if there is to be one."""

    def __init__(self, network: Transport | None) -> None:
        self._network, self.cookies = network, network.cookies if network else None

    async def send(self, request: Request) -> Response | Failure:
        return (
            await self._network.send(request) if self._network else Failure(FailureKind.REFUSED, Why.NOT_WHITELISTED())
        )

    @property
    def waiting(self) -> int:
        return self._network.waiting if self._network else 0

    @property
    def buffered(self) -> int:
        return self._network.buffered if self._network else 0

    async def reachable(self, url: str) -> bool:
        return not self._network or await self._network.reachable(url)

    def reconfigure(self, settings: FetchSettings) -> None:
        if self._network:
            self._network.on_certificate = self.on_certificate
            self._network.reconfigure(settings)

    def close(self) -> None:
        if self._network:
            self._network.close()


class FolderTransport(_StandIn):
    def __init__(self, site: StaticSite, network: Transport | None) -> None:
        super().__init__(network)
        self._site = site

    async def send(self, request: Request) -> Response | Failure:
        if (answer := self._site.answer(request.url)) is None:
            return await super().send(request)
        if answer.fault:
            return _response(request, 404, {})
        if answer.url != request.url:
            return _response(request, 301, {"location": answer.url})
        headers = {"content-type": answer.content_type}
        if request.want_body is None or request.want_body(200, answer.content_type):
            return _response(request, 200, headers, self._site.body(answer))
        return _response(request, 200, headers | {"content-length": str(self._site.tree.size(answer.file))}, None)

    async def reachable(self, url: str) -> bool:
        return site_of(url) == self._site.base.site or await super().reachable(url)


class Staging:
    """A site that stands in for the one at `base`."""

    def __init__(self, seed: str, base: BaseUrl) -> None:
        self.base, self._url = base, BaseUrl(seed).url

    def same_as(self, url: str) -> str | None:
        rest = None if url.startswith(self._url) else self.base.rest_of(url)
        return None if rest is None else self._url + rest

    def is_production(self, url: str) -> bool:
        return site_of(url) == self.base.site != site_of(self._url)


class StagingTransport(_StandIn):
    def __init__(self, staging: Staging, check_external: bool, network: Transport) -> None:
        super().__init__(network)
        self._staging, self._check_external = staging, check_external

    async def send(self, request: Request) -> Response | Failure:
        if twin := self._staging.same_as(request.url):
            return _response(request, 301, {"location": twin})
        if self._staging.is_production(request.url):
            if target_of(request.url) == "/robots.txt" and not self._check_external:
                return _response(request, 404, {})
            request.anonymous = True  # it is among the seeds, but the login is the staging site's
        return await super().send(request)

    async def reachable(self, url: str) -> bool:
        return self._staging.is_production(url) or await super().reachable(url)


def _response(request: Request, status: int, headers: dict[str, str], body: bytes | None = b"") -> Response:
    """A body of None was not wanted."""
    headers.setdefault("content-length", str(len(body or b"")))
    lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", *(f"{name}: {value}" for name, value in headers.items())]
    response = Response(
        request.url, status, headers, "\r\n".join([*lines, "", ""]).encode(), body or b"", body or b"",
        f"GET {target_of(request.url)} HTTP/1.1\r\n\r\n".encode(),
        started=time.time(), sent_at=time.monotonic(), body_skipped=body is None,
    )  # fmt: skip
    response.location = headers["location"].encode() if "location" in headers else None
    return response
