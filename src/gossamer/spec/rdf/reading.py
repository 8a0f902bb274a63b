"""From RDF triples to a spec, by way of its JSON data, so that both forms get the same checks."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import invalid
from gossamer.spec.rdf.limits import check_limits
from gossamer.spec.rdf.vocabulary import IDENTIFIER, LINKS, RDF, SPEC_CLASS, TERMS

_DEEPEST = 8


def read_rdf(text: str, media_type: str) -> CrawlSpec:
    syntax = RdfFormat.from_media_type(media_type)
    assert syntax is not None
    if syntax == RdfFormat.RDF_XML:
        text = re.sub(r"^<\?xml[^>]*>", "", text)  # the encoding that it declares is already undone
    check_limits(text, syntax)
    try:
        return spec_from_triples(parse(text, syntax))
    except SyntaxError as error:
        raise invalid(f"not valid {syntax.name}: {' '.join(str(error.msg).split())[:300]}") from error


def spec_from_triples(triples: Iterable[Triple | Quad]) -> CrawlSpec:
    """The one spec that the triples describe. Statements in other vocabularies are passed over."""
    graph = _Graph(triples)
    if len(graph.specs) != 1:
        raise invalid(f"the RDF must describe one <{TERMS}{SPEC_CLASS}>, and it describes {len(graph.specs)}.")
    (subject,) = graph.specs
    document = graph.object(subject, 0)
    if isinstance(subject, NamedNode):
        document.setdefault(IDENTIFIER, subject.value)
    return CrawlSpec.from_dict(document)


class _Graph:
    def __init__(self, triples: Iterable[Triple | Quad]) -> None:
        self.specs: set[object] = set()
        self._about: defaultdict[object, dict[str, dict[Any, None]]] = defaultdict(dict)
        self._read: set[object] = set()
        for triple in triples:
            if triple.predicate.value == RDF + "type" and triple.object == NamedNode(TERMS + SPEC_CLASS):
                self.specs.add(triple.subject)
            self._about[triple.subject].setdefault(triple.predicate.value, {})[triple.object] = None

    def object(self, node: object, depth: int) -> dict[str, Any]:
        document = {}
        for predicate, terms in self._visit(node, depth).items():
            if predicate.startswith(TERMS):
                key = predicate.removeprefix(TERMS)
                found = [self._value(key, term, depth + 1) for term in terms]
                document[key] = found[0] if len(found) == 1 else found
        return document

    def _value(self, key: str, term: Any, depth: int) -> Any:
        if isinstance(term, Literal):
            return term.value
        if term == NamedNode(RDF + "nil") or RDF + "first" in self._about.get(term, ()):
            return self._items(key, term, depth)
        if isinstance(term, NamedNode) and (key in (*LINKS, "seedURLs") or term not in self._about):
            return term.value
        return self.object(term, depth)

    def _items(self, key: str, cell: Any, depth: int) -> list[Any]:
        items = []
        while cell != NamedNode(RDF + "nil"):
            about = self._visit(cell, depth)
            first, rest = list(about.get(RDF + "first", ())), list(about.get(RDF + "rest", ()))
            if len(first) != 1 or len(rest) != 1:
                raise invalid(f"the list of {key} is broken: each cell needs one rdf:first and one rdf:rest.")
            items.append(self._value(key, first[0], depth + 1))
            cell = rest[0]
        return items

    def _visit(self, node: Any, depth: int) -> dict[str, dict[Any, None]]:
        if node in self._read or depth > _DEEPEST:
            raise invalid("a part of the spec is used twice, contains itself or lies too deep. Write each part out.")
        self._read.add(node)
        return self._about.get(node, {})
