"""The shape of a URL, and the plainer URLs that it may be a view of. A target is a URL's path and query."""

import re

from gossamer.frontier.traps.url_shapes import looks_random
from gossamer.web.urls import origin_of, pairs_of

_PAGING = re.compile(
    r"c?page[d_-]?(?:n[or]|num|number)?|pg|seite|pagina|(?:limit)?start|off(?:set)?|ofs|skip|after|cursor",
    re.IGNORECASE,
)
_LONGEST = 200
_MOST_PARAMETERS = 8
_NAMES_A_VIEW = frozenset({"action", "do", "view", "mode", "format", "tab", "op", "a", "func", "type", "feed"})
_WORD = re.compile(r"[a-z]{1,20}(?:[-_][a-z]{1,20})?(?:\.(?:php|aspx?|cgi|jsp))?")
_NUMBERED = re.compile(r"[A-Za-z_-]{0,12}\d+(?:\.\w{2,5})?")
_NAMESPACE = re.compile(r"([A-Za-z_]{3,20})(?::|%3A)([A-Za-z]{0,30})")
_DIGITS = re.compile(r"\d+")
_HASH = re.compile(r"(?<=[/=])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{10,64}(?![^/?&;])")


def unversioned(url: str) -> str | None:
    """What the URL names, whichever revision it asks for. None if it has no hash that could be one."""
    if not _HASH.search(url):
        return None
    address, _, query = url.partition("?")
    return _with(_HASH.sub("{id}", address), [pair for pair in pairs_of(query) if not _HASH.search(pair)], url)


def _with(address: str, pairs: list[str], like: str) -> str:
    query = ("&" if "&" in like or ";" not in like else ";").join(pairs)
    return f"{address}?{query}" if query else address


def parameters(query: str) -> list[str]:
    """Each as it stands in a shape: its name, with the value if that chooses a kind of page."""
    found = set()
    for name, _, value in (pair.partition("=") for pair in pairs_of(query)[:_MOST_PARAMETERS]):
        kind = value if name in _NAMES_A_VIEW and _WORD.fullmatch(value) else _namespace(value)
        if value in ("0", "1") and _PAGING.fullmatch(name):  # often the page itself, which says nothing of the others
            kind = value
        found.add(f"{name[:40]}={kind or '*'}")
    return sorted(found)


def _namespace(text: str) -> str | None:
    """A wiki's special pages differ from each other as much as applications do."""
    if not (found := _NAMESPACE.match(text)):
        return None
    return f"{found[1]}:{found[2]}" if found[1].lower().startswith(("spe", "espe")) else f"{found[1]}:*"


def shape_of(target: str) -> str:
    """The first folders stay, numbers become {n}, tokens {id} and names *."""
    path, mark, query = target.partition("?")
    segments, parts = path.split("/")[1:], list[str]()
    for at, segment in enumerate(segments):
        follows_number = at > 0 and parts[-1].endswith(("{n}", "{id}")) and parts[:2] != ["{n}", "{n}"]
        is_folder = at == 0 or (at == 1 and len(segments) > 2)
        if segment in ("", "page") or ((is_folder or follows_number) and _WORD.fullmatch(segment)):
            part = segment
        elif _NUMBERED.fullmatch(segment) and not _HASH.search("/" + segment):
            part = _DIGITS.sub("{n}", segment)
        else:
            is_token = (looks_random(segment) and segment.isalnum()) or _HASH.search("/" + segment)
            part = "{id}" if is_token else _namespace(segment) or "*"
        if not (parts and parts[-1] == "*" and part in ("*", "")):
            parts.append(part)
    return ("/" + "/".join(parts) + (mark and "?" + "&".join(parameters(query))))[:_LONGEST]


def originals(url: str) -> dict[str, list[str]]:
    """For each part that could make the URL a view, as a shape of the whole site: the URL without that part."""
    address, mark, query = url.partition("?")
    if mark:
        pairs, found = pairs_of(query), {}
        for each in parameters(query):
            if not _PAGING.fullmatch(name := each.partition("=")[0]):
                plainer = _with(address, [pair for pair in pairs if pair.partition("=")[0] != name], url)
                found[f"*?{each}"] = list(dict.fromkeys([plainer, address]))
        return found
    above, _, last = address.rstrip("/").rpartition("/")
    is_below_a_page = len(above) > len(origin_of(url)) and last.isalpha()
    return {f"*/{last}": [above, above + "/"]} if is_below_a_page and len(last) <= 20 else {}
