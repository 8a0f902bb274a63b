"""What every request passes first: its host, origin, token and size are checked, and its answer is hardened."""

import hmac
import ipaddress
import re
import time
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gossamer.cockpit.errors import error_response, is_service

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


@dataclass(frozen=True)
class Policy:
    token: str = field(repr=False)
    names: frozenset[str]  # that the Host header may give, besides IP addresses
    cookie: str  # browsers share cookies between ports, so each server has its own name

    @property
    def session(self) -> str:
        return hmac.new(self.token.encode(), b"cockpit session", "sha256").hexdigest()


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

        answer = self._early_answer(Request(scope)) or self._app
        await answer(scope, limited, hardened)

    def _early_answer(self, request: Request) -> Response | None:
        path, length = request.scope["path"], request.headers.get("content-length", "")
        if not self._knows(request.headers.get("host", "")):
            return error_response(request, 421, "This server does not go by that name. Start it with --allow-host.")
        if path.startswith("/static/") or path == "/openapi.json":
            return None
        if _is_foreign(request):
            return error_response(request, 403, "This request came from another site, so it was refused.")
        if request.method == "GET" and not is_service(request) and "token" in request.query_params:
            return self._log_in(request)
        if not self._is_authorised(request):
            message = "Send the server's token as `Authorization: Bearer TOKEN`." if is_service(request) else ""
            return error_response(request, 401, message, headers={"WWW-Authenticate": "Bearer"})
        if length.isdecimal() and int(length) > MAX_BODY:
            return error_response(request, 413, _TOO_LARGE)
        return None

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
            return _same(token.strip(), self._policy.token)
        # A browser names the origin of whatever changes something, so a cookie without one is not from our pages.
        from_a_page = request.method in ("GET", "HEAD") or "origin" in request.headers
        return from_a_page and _same(request.cookies.get(self._policy.cookie, ""), self._policy.session)

    def _log_in(self, request: Request) -> Response:
        """Swap the token in the address for a cookie."""
        if not _same(request.query_params["token"].strip(), self._policy.token):
            return error_response(request, 401, "That is not this server's token.")
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        response = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")) + (rest and f"?{rest}"), 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(self._policy.cookie, self._policy.session, httponly=True, samesite="lax", secure=secure)
        return response


def _is_foreign(request: Request) -> bool:
    """Other sites may link to the cockpit's pages. They may not post to it, fetch from it or embed it."""
    headers = request.headers
    if "origin" in headers:
        return headers["origin"].lower() not in (
            f"{scheme}://{headers['host'].lower()}" for scheme in ("http", "https")
        )
    elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    return elsewhere and (headers.get("sec-fetch-dest") != "document" or is_service(request))


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
