"""What every request passes first: its host, origin, token and size are checked, and its answer is hardened."""

import ipaddress
import re
import time

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gossamer.cockpit import sign_in
from gossamer.cockpit.errors import error_response, handle, is_for_a_person, is_service
from gossamer.cockpit.sign_in import Policy

MAX_BODY = 8_000_000
_TOO_LARGE = f"The request is larger than {MAX_BODY // 1_000_000} MB. Crawl very long lists from the command line."
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # no-referrer would make forms send `Origin: null`
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
INERT = {"Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"}


def name_in(host: str) -> str | None:
    """The name or address in a Host header."""
    found = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d{1,5})?", host.lower())
    return (found[1] or found[2].rstrip(".")) if found else None


class AccessControl:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received, began = 0, time.perf_counter()

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Server-Timing"] = f"total;dur={1000 * (time.perf_counter() - began):.0f}"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, limited)
        try:
            answer = await self._early_answer(request) or self._app
        except HTTPException as error:  # a form that cannot be read
            answer = handle(request, error)
        await answer(scope, limited, hardened)

    async def _early_answer(self, request: Request) -> Response | None:
        path, length = request.scope["path"], request.headers.get("content-length", "")
        if not self._knows(request.headers.get("host", "")):
            return error_response(request, 421, "This server does not go by that name. Start it with --allow-host.")
        if path.startswith("/static/") or path == "/openapi.json":
            return None
        if _is_foreign(request):
            return error_response(request, 403, "This request came from another site, so it was refused.")
        if request.method == "GET" and is_for_a_person(request) and "token" in request.query_params:
            return sign_in.with_the_link(request, self._policy)
        is_our_form = request.method == "POST" and "origin" in request.headers and not is_service(request)
        if is_our_form and path == "/sign-out":
            return sign_in.signing_out(request, self._policy)
        is_too_large = length.isdecimal() and int(length) > MAX_BODY
        if self._is_authorised(request):
            return error_response(request, 413, _TOO_LARGE) if is_too_large else None
        if is_our_form and not is_too_large:
            return await sign_in.with_a_form(request, self._policy, MAX_BODY)
        if is_for_a_person(request):
            return sign_in.asking(request)
        message = "Send the server's token as `Authorization: Bearer TOKEN`."
        return error_response(request, 401, message, headers={"WWW-Authenticate": "Bearer"})

    def _knows(self, host: str) -> bool:
        """Another site can point its own name at this server (DNS rebinding). It cannot do so with an address."""
        name = name_in(host)
        try:
            ipaddress.ip_address(name or "")
        except ValueError:
            return name in self._policy.names
        return True

    def _is_authorised(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._policy.is_token(token)
        # A browser names the origin of whatever changes something, so a cookie without one is not from our pages.
        from_a_page = request.method in ("GET", "HEAD") or "origin" in request.headers
        return from_a_page and self._policy.is_signed_in(request)


def _is_foreign(request: Request) -> bool:
    """Other sites may link to the cockpit's pages. They may not post to it, fetch from it or embed it."""
    headers = request.headers
    if "origin" in headers:
        return headers["origin"].lower() not in (
            f"{scheme}://{headers['host'].lower()}" for scheme in ("http", "https")
        )
    elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    return elsewhere and (headers.get("sec-fetch-dest") != "document" or is_service(request))
