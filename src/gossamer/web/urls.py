"""URLs as a browser reads them (WHATWG URL), in the one spelling that the rest of the crawler compares."""

import re
from collections.abc import Collection
from urllib.parse import quote_from_bytes, unquote_plus

from ada_url import join_url

from gossamer.web.charsets import encode_query

MAX_URL_LENGTH = 8000  # the least that RFC 9110 4.1 asks a server to accept

_NO_BASE = "about:blank"
_CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))
PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_NAME_AND_PORT = re.compile(r"[^/:?#]+:[0-9]+(?:[/?#]|$)")
_LOCAL_NAME = re.compile(r"[0-9.]+|\[.*|[^.]+|.*\.(?:localhost|local|test|internal)")

_SESSION_NAMES = "jsessionid|phpsessid|aspsessionid[a-z]*|cfid|cftoken|oscsid|zenid"
# Sites also use these names for stories and shops, so the value must look random too.
_DOUBTFUL_SESSION = r"(?:sid|sessid|session_?id)=(?=[\w-]*[0-9])(?=[\w-]*[a-z])[\w-]{24,}"
_SESSION_PARAMETER = re.compile(rf"(?:{_SESSION_NAMES})=.*|{_DOUBTFUL_SESSION}", re.I)
_SESSION_IN_PATH = re.compile(
    rf";(?:(?:{_SESSION_NAMES})=[^/;]*|{_DOUBTFUL_SESSION})|/\(S\([a-z0-9]{{24}}\)\)(?=/)", re.I
)


class InvalidUrl(ValueError):
    """The text is not a URL that can be crawled. The message says why."""


class OtherScheme(InvalidUrl):
    """The URL may be sound, but it is not http or https."""


def normalise(text: str, base: str | None = None, encoding: str = "utf-8") -> str:
    """Resolve `text` against `base` and drop its fragment and login. `encoding` is that of the page it stands in."""
    if not text.isascii():
        text = _encodable(text, encoding)
    try:
        url = join_url(base or _NO_BASE, text)
    except ValueError:
        raise _refusal(text) from None
    if not url.startswith(("http://", "https://")):
        raise _refusal(text)
    if "#" in url:
        url = url[: url.index("#")]
    if "@" in url:
        scheme, _, authority, rest = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    if len(url) > MAX_URL_LENGTH:
        raise InvalidUrl(f"the URL is longer than {MAX_URL_LENGTH} characters")
    return url


def trimmed(text: str) -> str:
    """`text` without the characters that the URL parser ignores."""
    return text.strip(_CONTROLS_AND_SPACE).replace("\t", "").replace("\n", "").replace("\r", "")


def _encodable(text: str, encoding: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    path, mark, query = trimmed(text).partition("#")[0].partition("?")
    return text if query.isascii() else path + mark + encode_query(query, encoding) + "#"


def _refusal(text: str) -> InvalidUrl:
    scheme = _SCHEME.match(trimmed(text))
    if scheme and scheme[1].lower() not in ("http", "https"):
        return OtherScheme("only http and https URLs can be crawled")
    return InvalidUrl("not a valid URL")


def seed_url(text: str) -> str:
    """A URL as a person types it. Without a scheme it is https, or http for a port, an IP address or a local name."""
    text = text.strip()
    if _SCHEME.match(text) and not _NAME_AND_PORT.match(text):
        return normalise(text)
    text = text.removeprefix("//")
    typed_host = re.split(r"[/?#]", text, maxsplit=1)[0]
    if not typed_host or typed_host.startswith(".") or "@" in typed_host or "\\" in typed_host:
        raise InvalidUrl("not a URL or a domain name")
    url = normalise("http://" + text)
    name = hostname_of(url)
    has_port = ":" in typed_host.rpartition("]")[2]
    if _is_mistaken_for_host(typed_host, name, has_port):
        raise InvalidUrl("not a URL or a domain name")
    is_plain = not typed_host.endswith(":443") if has_port else _LOCAL_NAME.fullmatch(name)
    return url if is_plain else normalise("https://" + text)


def _is_mistaken_for_host(typed: str, name: str, has_port: bool) -> bool:
    """The URL parser takes nearly any word for a host, and any number for an IPv4 address."""
    if name.startswith("["):
        return False
    if name.replace(".", "").isdigit():
        return not typed.startswith(name)
    is_lone_word = "." not in name.rstrip(".") and name != "localhost" and not has_port
    return is_lone_word or not re.fullmatch(r"(?:[\w-]+\.)*[\w-]+\.?", name)


def location_url(raw: bytes, base: str) -> str:
    """The target of a redirect. Bytes beyond ASCII are opaque: they are escaped, never recoded."""
    text = raw.decode("ascii") if raw.isascii() else quote_from_bytes(raw.strip(), PRINTABLE_ASCII)
    return normalise(text, base)


# The functions below take normalised URLs, which always have a slash after the host.


def host_of(url: str) -> str:
    """The name or address, with the port if it is not the scheme's own."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    """The name or address without a port. An IPv6 address keeps its brackets."""
    host = url.split("/", 3)[2]
    return host if ":" not in host or host[-1] == "]" else host[: host.rindex(":")]


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def target_of(url: str) -> str:
    """The path and query."""
    return url[url.index("/", 8) :]


def pairs_of(query: str) -> list[str]:
    """Older applications part their parameters with semicolons."""
    return re.split(r"&|;(?=\w{1,20}=)", query)


def strip_params(url: str, names: Collection[str]) -> str:
    """Drop the named query parameters and leave the rest as written. `utm_*` names all that start with `utm_`."""
    if not names or "?" not in url:
        return url
    prefixes = tuple(name[:-1] for name in names if name.endswith("*"))
    if "#" in url:  # a route has a query of its own
        return "#".join(strip_params(part, names) for part in url.split("#", 1))
    path, _, query = url.partition("?")
    pairs = query.split("&")
    keys = (unquote_plus(pair.partition("=")[0]) for pair in pairs)
    kept = [pair for pair, key in zip(pairs, keys, strict=True) if key not in names and not key.startswith(prefixes)]
    return f"{path}?{'&'.join(kept)}" if kept else path


def strip_session_ids(url: str) -> str:
    """Drop the session ids that common servers write into paths and queries."""
    if "=" not in url and "(" not in url:
        return url
    if "#" in url:
        document, _, route = url.partition("#")
        return f"{strip_session_ids(document)}#{route}"
    origin = origin_of(url)
    path, mark, query = url[len(origin) :].partition("?")
    path, cuts = _SESSION_IN_PATH.subn("", path)
    kept = [pair for pair in query.split("&") if not _SESSION_PARAMETER.fullmatch(pair)]
    url = origin + path + (mark + "&".join(kept) if kept else "")
    return normalise(url) if cuts else url  # a cut can lay bare a dot segment


def clean_url(url: str, stripped: Collection[str]) -> str:
    """The URL without the parts that name no resource."""
    url = strip_session_ids(url)
    return strip_params(url, stripped) if stripped else url
