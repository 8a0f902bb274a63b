"""What a capture is stored under. For a GET that is its URL; anything else gets a `#` suffix that no page's URL has."""

import re
from collections.abc import Mapping
from hashlib import sha1
from typing import NamedTuple

REQUEST_FIELD = "Gossamer-Request"  # in the WARC record of an answer to anything but a GET

_SCREENSHOT, _SCREENSHOT_URN = "#screenshot", "urn:fullPage:"  # the URN is the one that Browsertrix writes
_BOUNDARY = re.compile(rb"--([!-~]{1,70})\r\n")
_REQUEST = re.compile(r"([A-Z]+)-[0-9a-f]{40}")


class Key(NamedTuple):
    method: str  # empty for a screenshot
    url: str


def request_key(method: str, url: str, body: bytes) -> str:
    if boundary := _BOUNDARY.match(body):  # a browser makes up a new one for every form
        body = body.replace(boundary[1], b"")
    return url if method == "GET" else f"{url}#{method}-{sha1(body).hexdigest()}"


def screenshot_key(page: str) -> str:
    return page + _SCREENSHOT


def parse_key(key: str) -> Key:
    url, mark, suffix = key.rpartition("#")
    if mark + suffix == _SCREENSHOT:
        return Key("", url)
    request = _REQUEST.fullmatch(suffix) if mark else None
    return Key(request[1], url) if request else Key("GET", key)


def warc_fields(key: str) -> dict[str, str]:
    """The fields that name a capture's record."""
    method, url = parse_key(key) if "#" in key else ("GET", key)
    if method in ("GET", ""):
        return {"WARC-Target-URI": url if method else _SCREENSHOT_URN + url}
    return {"WARC-Target-URI": url, REQUEST_FIELD: key.removeprefix(f"{url}#")}


def key_in(fields: Mapping[str, str]) -> str:
    """The reverse of `warc_fields`."""
    target = fields.get("WARC-Target-URI", "")
    if target.startswith(_SCREENSHOT_URN):
        return screenshot_key(target.removeprefix(_SCREENSHOT_URN))
    return f"{target}#{fields[REQUEST_FIELD]}" if REQUEST_FIELD in fields else target
