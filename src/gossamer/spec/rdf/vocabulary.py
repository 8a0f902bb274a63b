"""Gossamer's RDF vocabulary. A spec's properties are named as its JSON keys are."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

TERMS = "urn:gossamer:terms#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = f"@prefix gs: <{TERMS}> .\n@prefix xsd: <{XSD}> .\n"

SPEC_CLASS = "CrawlSpecification"
IDENTIFIER = "crawlSpecificationIdentifier"
# Properties whose value is a resource that other data can link to.
LINKS = ("campaignIdentifier", "previousSpecificationIdentifier", "entityURI")


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def iri(uri: str) -> str:
    """A URI as RDF allows it. Browsers leave characters such as `|`, `[` and a lone `%` unescaped."""
    if is_iri(uri):
        return uri
    match = re.fullmatch(r"([^:]*:(?://\[[0-9a-fA-F:.]+\])?)([^#]*)(#?)(.*)", uri, re.DOTALL)
    start, path, mark, fragment = match.groups() if match else ("", uri, "", "")
    escaped = start + _escape(path) + mark + _escape(fragment)
    return escaped if is_iri(escaped) else "urn:gossamer:uri:" + quote(uri, safe="")


def _escape(text: str) -> str:
    return quote(re.sub(r"%(?![0-9a-fA-F]{2})", "%25", text), safe="%!$&'()*+,;=:@/?")
