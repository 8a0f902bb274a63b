"""A spec as text, in JSON or one of three RDF syntaxes."""

import re

from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import quoted, suggestion
from gossamer.spec.text import decode, parse_json

MEDIA_TYPES = {
    "json": "application/json",
    "turtle": "text/turtle",
    "jsonld": "application/ld+json",
    "rdfxml": "application/rdf+xml",
}
SUFFIXES = {".json": "json", ".ttl": "turtle", ".jsonld": "jsonld", ".rdf": "rdfxml", ".xml": "rdfxml"}


def dump_spec(spec: CrawlSpec, syntax: str = "json") -> str:
    """The spec as `json`, `turtle`, `jsonld` or `rdfxml`."""
    if syntax not in MEDIA_TYPES:
        raise UsageError(f"{quoted(syntax)} is not a form of spec. {suggestion(syntax, list(MEDIA_TYPES))}")
    if syntax == "json":
        return spec.identified().to_json()
    from gossamer.spec.rdf import writing

    writers = {"turtle": writing.turtle, "jsonld": writing.json_ld, "rdfxml": writing.rdf_xml}
    return writers[syntax](spec)


def parse_spec(data: bytes | str) -> CrawlSpec:
    """Read a spec in any of the four syntaxes, which is told from the content. Nothing else is opened or fetched."""
    text = decode(data).lstrip()
    if re.match(r"<(\?xml|!--|!DOCTYPE|[\w:.-]+\s)", text, re.IGNORECASE):
        syntax = "rdfxml"
    elif re.match(r"(#.*\n\s*)*(@prefix|@base|prefix\s|base\s|<|_:|\[\s*(\]\s*\S|a\s|<))", text, re.IGNORECASE):
        syntax = "turtle"
    else:
        document = parse_json(data)
        nodes = document if isinstance(document, list) else [document]
        if not any(isinstance(node, dict) and node.keys() & {"@context", "@id", "@graph", "@type"} for node in nodes):
            return CrawlSpec.from_dict(document)
        syntax = "jsonld"
    from gossamer.spec.rdf.reading import read_rdf

    return read_rdf(text, MEDIA_TYPES[syntax])
