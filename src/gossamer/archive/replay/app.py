"""Sends each request to its origin, and sets the policy that keeps archived pages inside the archive.

An archived page only ever runs in a sandboxed frame. Its own policy stops what it loads and submits, and that of
the frame's parent stops where it goes.
"""

import re

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from gossamer.archive.replay.holdings import Holdings
from gossamer.archive.replay.home import SANDBOX, Home
from gossamer.archive.replay.origins import HOME, Origins, archived_origin
from gossamer.archive.replay.plain import POLICY, PlainSites
from gossamer.archive.replay.sites import Sites
from gossamer.errors import GossamerError
from gossamer.web.urls import normalise

MAX_REQUEST_BODY = 8_000_000

_HOME_NAMES = (HOME, "localhost", "127.0.0.1")  # any other name may be another site's, pointed at this machine
_NAMES_A_URL = re.compile("/https?:", re.IGNORECASE)
_ALWAYS = {
    "cache-control": "no-store",  # the next archive on this port has the same addresses
    "cross-origin-resource-policy": "same-site",
    "x-dns-prefetch-control": "off",
}


class ReplayApp:
    def __init__(self, holdings: Holdings, origins: Origins, notes: list[str]) -> None:
        self._holdings, self._origins = holdings, origins
        self._sites, self._plain = Sites(holdings, origins), PlainSites(holdings, origins)
        self._home = Home(holdings.reader, self._sites, origins, notes)
        home, sites = origins.home, origins.sites
        self._home_policy = {
            "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; "
            f"img-src data:; connect-src 'self'; form-action 'self'; frame-src {sites}; frame-ancestors 'none'",
        }
        self._site_policy = {
            "content-security-policy": f"default-src {sites} {home}/page.js data: blob: 'unsafe-inline' 'unsafe-eval'; "
            f"form-action {sites}; frame-ancestors {home} {sites}; sandbox {SANDBOX}",
            # For what no Content-Security-Policy covers: WebRTC, and connections that are opened ahead of need.
            "connection-allowlist": f'("{sites}/*" "{home}/*");redirects=allow',
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        host = request.headers.get("host", "")
        origin = archived_origin(host)
        target = (scope["raw_path"] + (scope["query_string"] and b"?" + scope["query_string"])).decode("latin-1")
        policy = self._site_policy | _sharing(request) if origin else self._home_policy
        try:
            if origin:
                response = await self._from_site(self._sites, request, normalise(origin + target))
            elif host.lower().partition(":")[0] not in _HOME_NAMES:
                response = PlainTextResponse("This server does not go by that name.", 421)
            elif _NAMES_A_URL.match(target) and "sec-fetch-dest" not in request.headers:
                policy = {"content-security-policy": POLICY}
                response = await self._from_site(self._plain, request, normalise(target[1:]))
            else:
                response = self._home.answer(request, target)
        except ValueError:
            response = PlainTextResponse("This address holds no http or https URL.", 404)
        except GossamerError as error:
            response = self._sites.notice("This cannot be read", target, str(error), 500)
        response.headers.update(_ALWAYS | policy)
        await response(scope, receive, send)

    async def _from_site(self, sites: Sites, request: Request, url: str) -> Response:
        headers, method = request.headers, "GET" if request.method == "HEAD" else request.method
        destination = headers.get("sec-fetch-dest")
        if destination == "document":
            return RedirectResponse(f"{self._origins.home}/{url}", 303)
        if "service-worker" in headers:  # it would answer in our place, without the policy
            return PlainTextResponse("An archived page gets no service worker.", 403)
        if method == "OPTIONS":
            return Response(None, 204)
        held = sites.find(url) if method == "GET" else self._holdings.answer_to(method, url, await _body(request))
        if not held:
            return sites.absence(url, method)
        return sites.answer(held, url, destination, headers.get("range", ""))


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk[: MAX_REQUEST_BODY - len(body)]
    return bytes(body)


def _sharing(request: Request) -> dict[str, str]:
    """The archived sites may read each other, and no other site may read them."""
    origin = request.headers.get("origin", "")
    if not origin.endswith(f".{HOME}:{request.scope['server'][1]}"):
        return {}
    return {
        "access-control-allow-origin": origin,
        "access-control-allow-credentials": "true",
        "access-control-allow-headers": request.headers.get("access-control-request-headers", ""),
        "access-control-expose-headers": "*",
    }
