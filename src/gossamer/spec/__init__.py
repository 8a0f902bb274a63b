"""Crawl specifications: the model, its JSON and RDF forms, and the stores that keep it."""

from gossamer.spec.formats import dump_spec, parse_spec
from gossamer.spec.loading import load_crawl_specification
from gossamer.spec.model import CrawlSpec
from gossamer.spec.problems import InvalidSpec
from gossamer.spec.stores.base import SpecConflict, SpecNotFound, SpecStore
from gossamer.spec.stores.choice import open_store

__all__ = [
    "CrawlSpec",
    "InvalidSpec",
    "SpecConflict",
    "SpecNotFound",
    "SpecStore",
    "dump_spec",
    "load_crawl_specification",
    "open_store",
    "parse_spec",
]
