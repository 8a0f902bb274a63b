"""Read cookies as browsers, their extensions, curl and wget export them. Messages never quote the file."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gossamer.errors import UsageError
from gossamer.fetch.cookie import CONTROL_CHARACTER, Cookie
from gossamer.output.wording import counted
from gossamer.spec.text import UNICODE, encoding_of

_REMEDY = "Export the cookies again in the Netscape (cookies.txt) format."
_FLAGS = {"TRUE": True, "FALSE": False}


def read_cookie_file(path: str) -> list[Cookie]:
    try:
        data = Path(path).read_bytes()
        # A value goes back to its server as the bytes that it is, even if they are no text.
        data = data.decode(encoding_of(data, UNICODE), "surrogateescape").encode(errors="surrogateescape")
    except UnicodeError:
        raise UsageError(f"--cookies {path} is cut short or damaged. {_REMEDY}") from None
    except OSError as error:
        raise UsageError(f"--cookies {path} cannot be read: {error.strerror}. Check the path.") from None
    cookies = _from_json(data, path) if re.match(rb"\s*(\{|\[\s*[{\]])", data) else _from_lines(data, path)
    if not cookies:
        raise UsageError(f"--cookies {path} holds no cookies. {_REMEDY}")
    if any(CONTROL_CHARACTER.search(cookie.name + cookie.value) for cookie in cookies):
        raise UsageError(f"--cookies {path} has a control character in a cookie. {_REMEDY}")
    return cookies


def cookie_warnings(path: str, hostnames: Iterable[str]) -> list[str]:
    """Why the file's cookies may not log a crawl of these hosts in."""
    names = {name.strip("[]").removeprefix("www.") for name in hostnames}
    domains = names | {name.split(".", cut)[-1] for name in names for cut in range(name.count("."))}
    cookies = read_cookie_file(path)
    theirs = [cookie for cookie in cookies if cookie.domain.removeprefix("www.") in domains]
    expired = [cookie.expires or 0 for cookie in theirs or cookies if cookie.has_expired(time.time())]
    if expired:
        share = f"{counted(len(expired), 'cookie')} of {len(theirs or cookies):,}"
        day = time.strftime("%Y-%m-%d", time.gmtime(max(expired)))
        return [f"--cookies {path}: {share} expired, the last on {day}, and will not be sent. Log in and export again."]
    return [f"--cookies {path} has no cookie for the seeds' hosts."] if names and not theirs else []


def _from_lines(data: bytes, path: str) -> list[Cookie]:
    cookies = []
    for number, raw in enumerate(data.splitlines(), 1):
        line = raw.strip(b" \t\x1a").decode("latin-1").removeprefix("#HttpOnly_")  # Latin-1 keeps a value's bytes
        if not line or line.startswith("#"):
            continue
        fields = [field.strip(" ") for field in line.split("\t")] if "\t" in line else re.split(" +", line, maxsplit=6)
        try:
            domain, subdomains, scope, secure, expires, name, value = [*fields, ""] if len(fields) == 6 else fields
            flags = _FLAGS[subdomains.upper()], _FLAGS[secure.upper()]
            cookie = _cookie(name, value, domain, flags[0], scope or "/", flags[1], float(expires or 0))
            cookies.append(replace(cookie, http_only=b"#HttpOnly_" in raw))
        except (ValueError, KeyError):
            shape = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry in seconds, name, value"
            raise UsageError(f"--cookies {path}: line {number} is not a cookie ({shape}). {_REMEDY}") from None
    return cookies


def _from_json(data: bytes, path: str) -> list[Cookie]:
    """The array that cookie editors export, or Playwright's storage state."""
    try:
        document: Any = json.loads(data)
        return list(map(browser_cookie, document["cookies"] if isinstance(document, dict) else document))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UsageError(f"--cookies {path} is not a JSON list of cookies. {_REMEDY}") from None


def browser_cookie(entry: Mapping[str, Any]) -> Cookie:
    cookie = _cookie(
        entry["name"].encode().decode("latin-1"),
        entry["value"].encode().decode("latin-1"),
        entry["domain"],
        not entry.get("hostOnly", True),
        str(entry.get("path") or "/"),
        bool(entry.get("secure")),
        float(entry.get("expirationDate") or entry.get("expires") or 0),
    )
    return replace(cookie, http_only=bool(entry.get("httpOnly")))


def _cookie(name: str, value: str, domain: str, subdomains: bool, path: str, secure: bool, expires: float) -> Cookie:
    hostname = re.sub(r"^([^:]+|\[.+\]):[0-9]+$", r"\1", domain).strip("[]").lstrip(".").lower()  # wget adds the port
    subdomains = subdomains or domain.startswith(".")
    return Cookie(name, value, hostname, subdomains, path, secure, expires if expires > 0 else None)
