"""What a capture is stored under. For a GET that is its URL; anything else gets a `#` suffix that no page's URL has."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha1
from typing import NamedTuple

REQUEST_FIELD = "Gossamer-Request"  # in the WARC record of an answer to anything but a GET

_SCREENSHOT, _SCREENSHOT_URN = "#screenshot", "urn:fullPage:"  # the URN is the one that Browsertrix writes
_BOUNDARY = re.compile(rb"--([!-~]{1,70})\r\n")
_REQUEST = re.compile(r"([A-Z]+)-[0-9a-f]{40}")


class Key(NamedTuple):
    method: str  # empty for a screenshot
    url: str


def request_key(method: str, url: str, body: bytes, headers: Sequence[tuple[str, str]] = ()) -> str:
    """`headers` are those that make it another request."""
    if boundary := _BOUNDARY.match(body):  # a browser makes up a new one for every form
        body = body.replace(boundary[1], b"")
    if method == "GET" and not headers:
        return url
    said = body + "".join(f"\0{name}: {value}" for name, value in headers).encode(errors="replace")
    return f"{url.partition('#')[0]}#{method}-{sha1(said).hexdigest()}"


def redirected_key(key: str, target: str, status: int) -> str:
    """Where a POST redirects to often shows its result, so that is a request of its own too."""
    method, url = parse_key(key)
    if url == key:
        return target
    digest = key[-40:] if method == "GET" or status in (307, 308) else sha1(key.encode()).hexdigest()
    return f"{target.partition('#')[0]}#{method if status in (307, 308) else 'GET'}-{digest}"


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
    if url == key or not method:
        return {"WARC-Target-URI": url if method else _SCREENSHOT_URN + url}
    return {"WARC-Target-URI": url, REQUEST_FIELD: key.removeprefix(f"{url}#")}


def key_in(fields: Mapping[str, str]) -> str:
    """The reverse of `warc_fields`."""
    target = fields.get("WARC-Target-URI", "")
    if target.startswith(_SCREENSHOT_URN):
        return screenshot_key(target.removeprefix(_SCREENSHOT_URN))
    return f"{target}#{fields[REQUEST_FIELD]}" if REQUEST_FIELD in fields else target
