"""What a server's certificates say: when they end, and whether only an intermediate one is missing."""

import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from gossamer.fetch.line import Line
from gossamer.fetch.results import FetchError
from gossamer.fetch.tls import client_context

_UNKNOWN_ISSUER = 20  # OpenSSL's X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY


def _chain(line: Line) -> list[Any]:
    """As the server sent it. Only Python 3.13 has a public way to it, and none to read an unverified certificate."""
    with suppress(AttributeError):
        return line.transport.get_extra_info("ssl_object")._sslobj.get_unverified_chain() or []
    return []


def expiry(line: Line) -> float | None:
    """When the server's own certificate ends, in epoch seconds."""
    with suppress(IndexError, KeyError, ValueError, ssl.SSLError):
        return ssl.cert_time_to_seconds(_chain(line)[0].get_info()["notAfter"])
    return None


def has_unknown_issuer(error: BaseException | None) -> bool:
    return isinstance(error, ssl.SSLCertVerificationError) and error.verify_code == _UNKNOWN_ISSUER


async def lacks_only_intermediate(
    shake_hands: Callable[[ssl.SSLContext], Awaitable[Line]], has_own_authority: bool
) -> bool:
    """Whether a certificate of an unknown issuer came alone, and is otherwise sound. No request is sent.

    A public one says where browsers can get its issuer's. One that does not is private, and its authority is
    simply not trusted, unless the user has named one.
    """
    try:
        chain = _chain(line := await shake_hands(client_context(None, insecure=True, http2=True)))
        line.close()
        if len(chain) != 1 or not (has_own_authority or chain[0].get_info().get("caIssuers")):
            return False
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # only this certificate, so its name and dates are checked
        trusting.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        trusting.load_verify_locations(cadata=chain[0].public_bytes())
        (await shake_hands(trusting)).close()
    except (FetchError, ssl.SSLError):
        return False
    return True
