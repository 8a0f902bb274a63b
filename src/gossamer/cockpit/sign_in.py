"""Signing in and out. Whatever was asked for, a page or a form that was sent, goes through once that is done."""

import hmac
import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qs, quote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gossamer.cockpit.form.credentials import is_secret
from gossamer.cockpit.rendering import render

MOST_FIELDS = 50_000
_WRONG = "That is not this server's token."


@dataclass(frozen=True)
class Policy:
    token: str = field(repr=False)
    names: frozenset[str]  # that the Host header may give, besides IP addresses
    cookie: str  # browsers share cookies between ports, so each server has its own name
    ended: set[str] = field(default_factory=set, repr=False)  # the sessions that have signed out

    def session(self, nonce: str) -> str:
        return f"{nonce}.{hmac.new(self.token.encode(), f'cockpit session {nonce}'.encode(), 'sha256').hexdigest()}"

    def is_token(self, given: str) -> bool:
        return _same(given.strip(), self.token)

    def is_signed_in(self, request: Request) -> bool:
        given = request.cookies.get(self.cookie, "")
        return given.isascii() and _same(given, self.session(given.partition(".")[0])) and given not in self.ended


def with_the_link(request: Request, policy: Policy) -> Response:
    """Swap the token in the address for a cookie."""
    if not policy.is_token(_token_in(request.query_params["token"])):
        return asking(request, _WRONG)
    return _signed_in(request, policy, 303)


async def with_a_form(request: Request, policy: Policy, most_bytes: int) -> Response:
    """A form from one of our pages whose session has ended. With the token in it, the browser is to send it again."""
    async with request.form(max_files=1, max_fields=MOST_FIELDS, max_part_size=most_bytes) as form:
        fields = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
    token = dict(fields).get("token")
    if token and policy.is_token(_token_in(token)):
        return _signed_in(request, policy, 307)
    return asking(request, "" if token is None else _WRONG, fields)


def asking(request: Request, message: str = "", form: list[tuple[str, str]] | None = None) -> Response:
    """The page's own form goes to the same address, with the same fields. No secret is sent back."""
    fields = request.query_params.multi_items() if form is None else form
    kept = [(name, value) for name, value in fields if not is_secret(name)]
    response = render("login.html", 401, message=message, fields=kept, is_form=form is not None)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def signing_out(request: Request, policy: Policy) -> Response:
    if policy.is_signed_in(request):
        policy.ended.add(request.cookies[policy.cookie])
    response = RedirectResponse("/", 303)
    response.delete_cookie(policy.cookie)
    return response


def _signed_in(request: Request, policy: Policy, status: int) -> Response:
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    response = RedirectResponse("/" + quote(request.scope["path"].lstrip("/")) + (rest and f"?{rest}"), status)
    session, secure = policy.session(secrets.token_hex(8)), request.scope["scheme"] == "https"
    response.set_cookie(policy.cookie, session, httponly=True, samesite="lax", secure=secure)
    return response


def _token_in(typed: str) -> str:
    """The whole of the printed link may be pasted."""
    return parse_qs(typed.partition("/?")[2]).get("token", [typed])[0]


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
