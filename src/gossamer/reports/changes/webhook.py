"""Posts a round's changes to an address of the user's, as JSON."""

import time
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any

from gossamer.crawler.fetch_settings import USER_AGENT
from gossamer.errors import GossamerError, UsageError
from gossamer.output.rows import json_line
from gossamer.web.urls import InvalidUrl, host_of, normalise

MAX_POSTED = 1000  # rows

_PAUSES = (1, 4, None)  # after each try
_TIMEOUT = 20


def checked_address(text: str) -> str:
    """Its path is often a secret, so no message repeats it."""
    if "@" in text.partition("//")[2].partition("/")[0]:
        raise UsageError("--webhook takes no login before the host. Put a token in its path or query.")
    try:
        return normalise(text)
    except InvalidUrl as error:
        raise UsageError("--webhook must be a whole http or https URL, such as https://example.org/hook.") from error


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would turn the POST into a GET, and seem a success."""

    def redirect_request(self, *_: Any) -> None:
        return None


def post(address: str, content: Mapping[str, Any]) -> None:
    headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT}
    request = urllib.request.Request(address, json_line(content).encode(errors="replace"), headers)
    for pause in _PAUSES:
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT).close()
            return
        except (OSError, HTTPException) as error:
            status = getattr(error, "code", 500)
            if pause is None or (status < 500 and status != 429):
                raise GossamerError(f"The webhook at {host_of(address)} failed: {error}.") from error
        time.sleep(pause)
