"""HTTP/2's errors as the client's failures."""

from h2.errors import ErrorCodes
from h2.exceptions import DenialOfServiceError, ProtocolError

from gossamer.fetch.parser import MAX_HEAD_BYTES
from gossamer.fetch.results import FailureKind, FetchError, Unprocessed
from gossamer.reasons import Why

_SHOWN = 150  # of the library's words, which may quote the server


def after_reset(code: int, unread: bool = False) -> FetchError:
    name = next((known.name for known in ErrorCodes if known == code), f"error {code}")
    reason, wants_http1 = Why.BROKEN_STREAM(f"the server says {name}"), code == ErrorCodes.HTTP_1_1_REQUIRED
    if unread or wants_http1 or code == ErrorCodes.REFUSED_STREAM:
        return Unprocessed(reason, wants_http1)
    return FetchError(FailureKind.DISCONNECT, reason)


def of_culprit(error: ProtocolError) -> FetchError:
    if isinstance(error, DenialOfServiceError):
        return FetchError(FailureKind.PROTOCOL, Why.MAX_HEAD(MAX_HEAD_BYTES // 1024))
    return FetchError(FailureKind.PROTOCOL, Why.GARBLED(f"it breaks the rules of HTTP/2: {str(error)[:_SHOWN]}"))


def of_bystander(error: ProtocolError) -> FetchError:
    """A request that only shared the connection deserves another try."""
    return FetchError(FailureKind.DISCONNECT, Why.BROKEN_STREAM(str(error)[:_SHOWN]))
