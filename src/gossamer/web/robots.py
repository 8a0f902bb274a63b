"""The rules of a robots.txt file (RFC 9309). What its status code means is the frontier's business."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

from gossamer.web.charsets import unicode_codec
from gossamer.web.patterns import wildcard_match
from gossamer.web.urls import InvalidUrl, normalise, target_of

MAX_ROBOTS_BYTES = 512 * 1024  # RFC 9309 2.5 asks for at least 500 KiB

# A missing colon and the usual misspellings are forgiven: the owner's wish is plain.
_RECORD = re.compile(
    rb"(?:(?P<agent>user[- _]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?[oa]w|diasllow)"
    rb"|(?P<delay>crawl[- _]?delay)|(?P<sitemap>site-?maps?))(?:\s*:|\s|$)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[\w-]*", re.ASCII)
_RESPELLED = re.compile(rb"%[0-9A-Fa-f]{2}|[^A-Za-z0-9._~:/?\[\]@!&()+,;=-]")
_UNRESERVED = re.compile(rb"[A-Za-z0-9._~-]")


class _Rule(NamedTuple):
    length: int
    allows: bool
    pieces: tuple[str, ...]  # the text between wildcards
    clue: str  # the longest piece: a quick way to pass over most rules
    line: str


class RobotsRules:
    """What the file at `url` asks of the crawler that calls itself `user_agent`."""

    def __init__(self, body: bytes, user_agent: str, url: str) -> None:
        names = [*_names_of(user_agent), "*"]
        rules: dict[str, set[_Rule]] = {}
        delays: dict[str, float] = {}
        sitemaps: dict[str, None] = {}
        group: set[str] = set()  # those of our names that the current group addresses
        adjacent: set[str] = set()  # those in the latest unbroken run of User-agent lines
        group_has_rules, previous = False, ""
        for kind, value in _records(body):
            if kind == "agent":
                group = set() if group_has_rules else group
                adjacent = adjacent if previous == "agent" else set()
                group_has_rules = False
                if (name := _product_token(value.decode("latin-1"))) in names:
                    group.add(name)
                    adjacent.add(name)
                    rules.setdefault(name, set())
            elif kind == "delay":
                # Only a rule ends a group (RFC 9309 2.2.4), but a delay is meant for the agents just above it.
                if (delay := _seconds(value)) is not None:
                    delays.update({name: max(delay, delays.get(name, 0)) for name in adjacent})
            elif kind == "sitemap":
                with suppress(InvalidUrl):
                    if value:
                        sitemaps[normalise(value.decode(errors="replace"), url)] = None
            else:
                group_has_rules = True
                for name in group if value else ():
                    rules[name].add(_rule(value, allows=kind == "allow"))
            previous = kind
        chosen = next((name for name in names if name in rules), "*")
        ordered = sorted(rules.get(chosen, ()), reverse=True)  # the longest first, and Allow wins a tie
        # As a few long strings, thousands of rules take little memory and no time to store and load.
        self._clues = "\n".join(rule.clue for rule in ordered)
        self._rules = "\n".join(f"{'*'.join(rule.pieces)} {rule.line}" for rule in ordered)
        self._forbidden_starts = "\n".join({rule.pieces[0] or "/" for rule in ordered if not rule.allows})
        self.crawl_delay: float | None = delays.get(chosen)
        self.sitemaps = list(sitemaps)

    def allows(self, url: str) -> bool:
        return not self._forbidden_starts or not self.blocking_rule(url)

    def blocking_rule(self, url: str) -> str:
        """The line that forbids a normalised URL, or "" if it is allowed."""
        target = _comparable(target_of(url).partition("#")[0].encode())
        if not target.startswith(tuple(self._forbidden_starts.split("\n"))) or target == "/robots.txt":
            return ""
        for rule in compress(self._rules.split("\n"), map(target.__contains__, self._clues.split("\n"))):
            pattern, _, line = rule.partition(" ")
            if wildcard_match(pattern.split("*"), target):
                return line if line.startswith("Disallow") else ""
        return ""


def _records(body: bytes) -> Iterator[tuple[str, bytes]]:
    lines = _as_utf8(body[:MAX_ROBOTS_BYTES]).splitlines()
    if len(body) >= MAX_ROBOTS_BYTES and body[MAX_ROBOTS_BYTES - 1] not in b"\r\n":
        del lines[-1:]  # a rule cut short would say more than its author did
    for line in lines:
        record = line.partition(b"#")[0].strip()
        if match := _RECORD.match(record):
            yield str(match.lastgroup), record[match.end() :].strip()


def _as_utf8(body: bytes) -> bytes:
    codec = unicode_codec(body)
    if codec and codec != "utf-8-sig":
        return body.decode(codec, "replace").encode()
    return re.sub(rb"\A\xef(?:\xbb\xbf?)?", b"", body)


def _product_token(text: str) -> str:
    match = _PRODUCT_TOKEN.match(text)
    return match[0].lower() if match else ""


def _names_of(user_agent: str) -> list[str]:
    """The names we answer to. In "Mozilla/5.0 (compatible; examplebot/1.0)" the robot's own is not the first."""
    first = _product_token(user_agent.strip())
    others = re.findall(r"compatible; *([\w-]+)|[ ;(]([\w-]+)/[0-9]", user_agent.lower()) if first == "mozilla" else []
    return [name for name in (*map("".join, others), first) if name]


def _seconds(value: bytes) -> float | None:
    try:
        seconds = float(value.replace(b",", b"."))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None


def _rule(pattern: bytes, *, allows: bool) -> _Rule:
    is_anchored = pattern.endswith(b"$")
    pieces = [_comparable(piece) for piece in re.split(rb"\*+", pattern.removesuffix(b"$"))]
    length = len("*".join(pieces)) + is_anchored
    line = f"{'Allow' if allows else 'Disallow'}: {pattern.decode(errors='replace')}"
    return _Rule(length, allows, tuple(pieces if is_anchored else [*pieces, ""]), max(pieces, key=len), line)


def _comparable(path: bytes) -> str:
    """One spelling for rules and URLs alike (RFC 9309 2.2.2). A literal `*` or `$` is escaped, as rules must do."""
    return _RESPELLED.sub(_respell, path).decode()


def _respell(match: re.Match[bytes]) -> bytes:
    octet = match[0] if len(match[0]) == 1 else bytes([int(match[0][1:], 16)])
    return octet if _UNRESERVED.match(octet) else b"%%%02X" % octet[0]
