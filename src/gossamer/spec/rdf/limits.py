"""Bounds on RDF input. The parser recurses in native code, where too deep a document would end the process."""

import json
import re
from typing import Any
from xml.parsers import expat

from pyoxigraph import RdfFormat

from gossamer.spec.problems import invalid

_DEEPEST = 100
_MOST_TERMS = 300  # a JSON-LD term can be defined by another, and that by a third
_LONGEST_ENTITY = 300


class _Excess(Exception):
    pass


def check_limits(text: str, syntax: RdfFormat) -> None:
    try:
        if syntax == RdfFormat.RDF_XML:
            _check_xml(text)
        elif syntax == RdfFormat.JSON_LD:
            if _context_terms(json.loads(text), 0, False) > _MOST_TERMS:
                raise _Excess(f"defines over {_MOST_TERMS} terms")
        elif len(re.findall(r"<<|\{\|", text)) > _DEEPEST:
            raise _Excess(f"has over {_DEEPEST} statements about statements")
    except (_Excess, expat.ExpatError) as error:
        fault = error if isinstance(error, _Excess) else f"is not well-formed ({error})"
        raise invalid(f"the {syntax.name} {fault}. Write it as `gossamer spec convert` does.") from None


def _context_terms(value: Any, depth: int, in_context: bool) -> int:
    if depth > _DEEPEST:
        raise _Excess("is nested very deeply")
    if isinstance(value, dict):
        inner = (_context_terms(item, depth + 1, in_context or key == "@context") for key, item in value.items())
        return sum(inner) + len(value) * in_context
    return sum(_context_terms(item, depth + 1, in_context) for item in value) if isinstance(value, list) else 0


def _check_xml(text: str) -> None:
    """Entities may abbreviate namespaces, but not blow a small file up."""
    for declared in re.findall(r"<!ENTITY[^<]*", text):
        if len(declared) > _LONGEST_ENTITY or re.search("&|SYSTEM|PUBLIC", declared):
            raise _Excess("declares long, nested or external entities")
    open_elements: list[str] = []

    def enter(name: str, attributes: object) -> None:
        open_elements.append(name)
        if len(open_elements) > _DEEPEST:
            raise _Excess("is nested very deeply")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, lambda name: open_elements.pop()
    parser.Parse(text, True)
