"""The ways in which a server says that it wants HTTP/2."""

import re

from gossamer.fetch.connection import Connection
from gossamer.fetch.results import FailureKind, FetchError, Response
from gossamer.fetch.routes import Route
from gossamer.fetch.tls import refuses_protocols

_NAMES_HTTP2 = re.compile(r"\bh2c?\b|HTTP/2", re.IGNORECASE).search


def may_want_http2(route: Route, connection: Connection | None, outcome: Response | FetchError) -> bool:
    """`connection` is None if none was made. Only trying HTTP/2 tells for sure."""
    if route.http2 is False or route.is_forwarded or (connection and connection.protocol):
        return False
    if connection is None:
        return isinstance(outcome, FetchError) and refuses_protocols(outcome.__cause__)
    if connection.met_http2:
        return True
    if isinstance(outcome, FetchError):
        return outcome.kind is FailureKind.DISCONNECT and connection.exchanges <= 1 and route.tls
    if outcome.status == 426:
        return "upgrade" not in outcome.headers or bool(_NAMES_HTTP2(outcome.headers["upgrade"]))
    if outcome.status in (400, 403, 421):  # as from Node.js, after a handshake that agreed on no protocol
        return route.tls and connection.transport.get_extra_info("ssl_object").selected_alpn_protocol() is None
    return outcome.status == 505
