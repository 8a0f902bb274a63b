"""Commands in URLs. A verb proves nothing, since an article may be about it: it must stand where commands do."""

import re

from gossamer.frontier.actions.words import is_a, is_id, is_script, plain, segments_of
from gossamer.web.urls import pairs_of, target_of

_DATED = re.compile(r"/(?:19|20)\d\d/\d\d?/")
_STATIC = re.compile(r"\.(?!php|asp|ashx|jsp|cgi|do$|action|cfm|pl$)[a-z0-9]{2,5}$")
_LONGEST = 2000


def is_static(url: str) -> bool:
    return "?" not in url and _STATIC.search(url, url.rindex("/")) is not None


def names_an_item(query: str) -> bool:
    pairs = (pair.partition("=") for pair in pairs_of(query))
    return any(is_id(plain(value)) for name, _, value in pairs if name not in ("page", "paged"))


def action_in(url: str) -> str | None:
    """The part of a URL that is a command, if any."""
    if is_static(url):
        return None
    path, _, query = target_of(url)[:_LONGEST].partition("?")
    segments = segments_of(path)
    if query and (command := _in_query(query, segments)):
        return command
    has_id = bool(query) and names_an_item(query)
    if has_id and is_script(path) and is_a("script", segments[-1]):
        return f"/{segments[-1]}"
    return None if _DATED.search(path) else _in_path(segments, has_id, is_script(path))


def _in_query(query: str, segments: list[str]) -> str | None:
    pairs = [(plain(name), plain(value)) for name, _, value in (pair.partition("=") for pair in pairs_of(query))]
    last = segments[-1] if segments else ""
    for name, value in pairs:
        is_command = is_a("holder", name) and is_a("command", value) and not is_a("lookup", last)
        if is_command or (name == "title" and is_a("special", value)):
            return f"{name}={value[:40]}"
        if is_a("switch", name) or (is_a("to a basket", name) and is_a("basket", last)):
            return f"{name}="
        if is_a("token", name) and any(is_a("with a token", word) for word in (*segments, *sum(pairs, ()))):
            return f"{name}="
    if is_a("form", last) and any(is_a("return", name) for name, _ in pairs):
        return f"/{last} with a way back"
    return None


def _in_path(segments: list[str], has_id: bool, ends_in_script: bool) -> str | None:
    for at, segment in enumerate(segments):
        before, after = segments[:at], segments[at + 1 :]
        if ":" in segment and is_a("special", segment):
            return f"/{segment}"
        if before and is_a("to a basket", segment) and is_a("basket", before[-1]):
            return f"/{before[-1]}/{segment}"
        if not is_a("verb", segment):
            continue
        # A number after the verb is its object only at the end: /vote/12/results is a page about a vote.
        after = after[1:] if after[:1] in (["up"], ["down"], ["confirm"]) else after
        follows_id = any(map(is_id, before[-1:])) and before[-2:-1] != ["man"]
        if not all(map(is_id, after)) or (not follows_id and any(is_a("documentation", each) for each in before)):
            continue
        has_object = follows_id or len(after) == 1 or (has_id and not after)
        if has_object or ends_in_script or (is_a("always", segment) and not (before and is_a("prose", before[-1]))):
            return f"/{segment}"
    return None
