"""Specs in a triple store, each in a named graph of its own: embedded Oxigraph, or any SPARQL 1.1 endpoint."""

from collections.abc import Iterator, Mapping
from typing import Any

from platformdirs import user_data_path
from pyoxigraph import Literal

from gossamer.spec.model import CrawlSpec
from gossamer.spec.rdf.reading import spec_from_triples
from gossamer.spec.rdf.vocabulary import SPEC_CLASS, TERMS
from gossamer.spec.rdf.writing import triples
from gossamer.spec.stores.base import key_of
from gossamer.spec.stores.choice import check_options
from gossamer.spec.stores.claims import ClaimingStore
from gossamer.spec.stores.sparql import Embedded, Endpoint

GRAPH_PREFIX = "urn:gossamer:graph:"
_CLAIMS = "GRAPH <urn:gossamer:claims>"


class TripleStore(ClaimingStore):
    """SPARQL does not promise that two conditional inserts see each other, so writers claim first."""

    _service: Embedded | Endpoint

    def __init__(self, location: str | None, options: Mapping[str, Any]) -> None:
        if location and "://" in location:
            self._service = Endpoint(location, options)
        else:
            check_options(options)
            self._service = Embedded(location or str(user_data_path("gossamer") / "triples"))
        super().__init__(self._service.location)

    def create(self, spec: CrawlSpec) -> bool:
        with self._service.session():
            return super().create(spec)

    def find(self, id: str) -> CrawlSpec | None:
        return self._read(GRAPH_PREFIX + key_of(id))

    def scan(self) -> Iterator[CrawlSpec]:
        ours = f'GRAPH ?g {{ ?spec a <{TERMS}{SPEC_CLASS}> }} FILTER (STRSTARTS(STR(?g), "{GRAPH_PREFIX}"))'
        with self._service.session():
            specs = [self._read(graph) for graph in self._values("?g", ours)]
        return filter(None, specs)

    def _read(self, graph: str) -> CrawlSpec | None:
        found = self._service.construct(f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}")
        return spec_from_triples(found) if found else None

    def _values(self, variable: str, pattern: str) -> set[str]:
        found = self._service.construct(f"CONSTRUCT {{ [] <{TERMS}value> {variable} }} WHERE {{ {pattern} }}")
        return {getattr(triple.object, "value", "") for triple in found}

    def _claim(self, key: str, writer: str, spec: CrawlSpec) -> None:
        self._service.update(f"INSERT DATA {{ {_claim(key, Literal(writer))} }}")

    def _claims(self, key: str) -> set[str]:
        return self._values("?writer", _claim(key, "?writer"))

    def _publish(self, key: str, writer: str, spec: CrawlSpec) -> None:
        claim = _claim(key, Literal(writer))
        content = "".join(f"{triple} .\n" for triple in triples(spec))
        graph = f"GRAPH <{GRAPH_PREFIX}{key}> {{\n{content}}}"
        self._service.update(f"DELETE {{ {claim} }} INSERT {{ {graph} }} WHERE {{ {claim} }}")

    def _withdraw(self, key: str, writer: str) -> None:
        self._service.update(f"DELETE DATA {{ {_claim(key, Literal(writer))} }}")


def _claim(key: str, writer: Literal | str) -> str:
    return f"{_CLAIMS} {{ <{GRAPH_PREFIX}{key}> <{TERMS}claimedBy> {writer} }}"
