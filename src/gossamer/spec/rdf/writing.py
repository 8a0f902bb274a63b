"""A spec as RDF. Objects become blank nodes, and lists become RDF collections so that their order is kept."""

import json
from collections.abc import Iterator
from datetime import date
from typing import Any

from pyoxigraph import Literal, RdfFormat, Triple, parse, serialize

from gossamer.spec.fields import leaves
from gossamer.spec.model import CrawlSpec
from gossamer.spec.rdf.vocabulary import IDENTIFIER, LINKS, PREFIXES, SPEC_CLASS, TERMS, XSD, iri, is_iri

_DATES = {field.path.rpartition(".")[2] for field in leaves(CrawlSpec) if field.type is date}


def turtle(spec: CrawlSpec) -> str:
    return f"{PREFIXES}\n{turtle_statements(spec)}"


def turtle_statements(spec: CrawlSpec) -> str:
    """The spec in Turtle, for a file that already declares the prefixes."""
    return f"<{iri(spec.id)}> a gs:{SPEC_CLASS} ;\n{_properties(_document(spec), '  ')} .\n"


def triples(spec: CrawlSpec) -> Iterator[Triple]:
    return (quad.triple for quad in parse(turtle(spec), RdfFormat.TURTLE))


def rdf_xml(spec: CrawlSpec) -> str:
    grouped = sorted(triples(spec), key=lambda triple: str(triple.subject))
    return (serialize(grouped, format=RdfFormat.RDF_XML, prefixes={"gs": TERMS}) or b"").decode() + "\n"


def json_ld(spec: CrawlSpec) -> str:
    """The spec's JSON, with a context that gives it the same triples as the other syntaxes."""
    context: dict[str, Any] = {"@vocab": TERMS}

    def described(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: described(name, item) for name, item in value.items()}
        if isinstance(value, list):
            context[key] = {"@container": "@list"}
            return [described(key, item) for item in value]
        if key in LINKS:
            return {"@id": value} if is_iri(value) else value
        if key in _DATES or isinstance(value, float):
            context[key] = {"@type": XSD + (_date_type(value) if key in _DATES else "double")}
        # Processors round a JSON number to 16 digits, and leave a string alone.
        if isinstance(value, float) and float(f"{value:.15e}") != value:
            return repr(value)
        if isinstance(value, int) and value >= 2**53:
            return {"@value": str(value), "@type": XSD + "integer"}
        return value

    node = {"@context": context, "@id": iri(spec.id), "@type": SPEC_CLASS, **described("", _document(spec))}
    return json.dumps(node, indent=2, ensure_ascii=False) + "\n"


def _document(spec: CrawlSpec) -> dict[str, Any]:
    document = spec.identified().to_dict()
    if is_iri(spec.id):
        del document[IDENTIFIER]  # the subject says it
    return document


def _properties(document: dict[str, Any], indent: str) -> str:
    return " ;\n".join(f"{indent}gs:{key} {_term(key, value, indent)}" for key, value in document.items())


def _term(key: str, value: Any, indent: str) -> str:
    deeper = indent + "  "
    if isinstance(value, dict):
        return f"[\n{_properties(value, deeper)}\n{indent}]"
    if isinstance(value, list):
        return "(\n" + "".join(f"{deeper}{_term(key, item, deeper)}\n" for item in value) + indent + ")"
    if isinstance(value, float):
        return repr(value) if "e" in repr(value) else f"{value!r}e0"  # without an exponent it would be a decimal
    if isinstance(value, int):
        return json.dumps(value)
    if key in LINKS and is_iri(value):
        return f"<{value}>"
    return str(Literal(value)) + (f"^^xsd:{_date_type(value)}" if key in _DATES else "")


def _date_type(text: str) -> str:
    return "dateTime" if "T" in text else "date"
