"""The files that a script names: modules, workers, and the targets of an import map. No script is run."""

import json
import re
from collections.abc import Iterator

from gossamer.web.css import Span

_NAME = r"""(?P<quote>["'`])(?P<name>[^"'`\s\\<>{}]{1,2000})(?P=quote)"""
_CLAUSE = r"""[\s{*](?:(?!(?:import|export)[\s{*])[^;'"`()=])*?"""  # it ends at the next, so nothing is read twice
# Each pattern starts with a word, which is found quickly. Telling code from strings would take a parser.
_STATIC = re.compile(rf"(?:import|export)(?:{_CLAUSE}\bfrom)?\s*+{_NAME}")
_DYNAMIC = re.compile(rf"import\(\s*(?:/\*[^*]{{0,200}}\*/\s*)?{_NAME}\s*[,)]")
_BESIDE = re.compile(rf"new URL\(\s*{_NAME}\s*,\s*import\.meta\.url")
_STATEMENT_START = re.compile(r"(?:^|[;}\n]|\*/)[ \t\ufeff]*\Z")
_WORKER = re.compile(rf"(?:new Worker|new SharedWorker|importScripts)\(\s*{_NAME}\s*[,)]")
_URL_LIKE = re.compile(r"\.{0,2}/|[a-z][a-z0-9+.-]*:", re.I)


def is_bare(specifier: str) -> bool:
    """Whether only an import map can say where the module is."""
    return not _URL_LIKE.match(specifier)


def import_spans(code: str) -> list[Span]:
    """The specifiers of all imports that are written out, in order, without their quotes."""
    return sorted([*static_imports(code), *_spans(_DYNAMIC, code)])


def static_imports(code: str) -> Iterator[Span]:
    """Those without which the module does not run."""
    for found in _STATIC.finditer(code):
        if _STATEMENT_START.search(code, max(found.start() - 100, 0), found.start()):
            yield Span(*found.span("name"), found["name"])


def files_beside(code: str) -> Iterator[str]:
    """Workers, and the files that a bundler has put next to a module."""
    return (span.url for pattern in (_BESIDE, _WORKER) for span in _spans(pattern, code) if span.url[-1] not in "/.")


def _spans(pattern: re.Pattern[str], code: str) -> Iterator[Span]:
    return (Span(*found.span("name"), found["name"]) for found in pattern.finditer(code))


def import_map(text: str) -> list[tuple[str, str]]:
    """Each specifier with its target as written, those of all scopes too. One that ends in a slash is a prefix."""
    try:
        whole = json.loads(text)
        tables = [whole.get("imports", {}), *whole.get("scopes", {}).values()]
        return [(name, target) for table in tables for name, target in table.items() if isinstance(target, str)]
    except (ValueError, AttributeError, RecursionError):
        return []
