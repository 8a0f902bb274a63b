"""The interface of every spec store. What is stored under an identifier never changes."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable

from gossamer.errors import GossamerError, UsageError
from gossamer.spec.model import CrawlSpec


class SpecNotFound(UsageError, LookupError):
    """The store has no spec with that identifier."""


class SpecConflict(UsageError):
    """The identifier already names other content."""


class SpecStore(ABC):
    """Keeps specs by identifier. A new kind of store implements `create`, `find` and `scan`."""

    def __init__(self, location: str) -> None:
        self.location = location

    def put(self, spec: CrawlSpec) -> bool:
        """Store a spec, and say whether it is new. Raises `SpecConflict` if its identifier holds other content."""
        spec = CrawlSpec.from_dict(spec.to_dict())  # one made in code has not been checked yet
        stored = self.find(spec.id)
        if stored is None and self.create(spec):
            return True
        stored = stored or self.find(spec.id)
        if stored is None:
            raise GossamerError(f"{self.location} did not keep the spec {spec.id}. Check that it accepts writes.")
        if stored != spec:
            raise SpecConflict(
                f"{spec.id} already names other content in {self.location}, and a spec never changes. "
                "Give the new version its own crawlSpecificationIdentifier, or remove that key to have one made."
            )
        return False

    def get(self, id: str) -> CrawlSpec:
        """The spec with this identifier. Raises `SpecNotFound`."""
        spec = self.find(id)
        if spec is None:
            raise SpecNotFound(f"There is no spec {id} in {self.location}. `gossamer spec list` shows what it holds.")
        return spec

    def specs(self, campaign: str | None = None) -> list[CrawlSpec]:
        """All specs, or one campaign's: grouped by campaign, each after its predecessor."""
        return in_order(spec for spec in self.scan() if campaign in (None, spec.campaign))

    @abstractmethod
    def create(self, spec: CrawlSpec) -> bool:
        """Write a spec unless its identifier is taken, and say whether it was written.

        Of several writers at once exactly one succeeds, and a reader never sees part of a spec.
        """

    @abstractmethod
    def find(self, id: str) -> CrawlSpec | None:
        """The spec with this identifier, if there is one."""

    @abstractmethod
    def scan(self) -> Iterable[CrawlSpec]:
        """Every spec, in any order."""


def key_of(id: str) -> str:
    """A short name for an identifier that is safe in any path or query."""
    return hashlib.sha256(id.encode(errors="replace")).hexdigest()[:32]


def in_order(specs: Iterable[CrawlSpec]) -> list[CrawlSpec]:
    """Specs by campaign, then by how many of their predecessors are among them."""
    listed = list(specs)
    previous = {spec.id: spec.previous_specification_identifier for spec in listed}

    def generation(id: str | None) -> int:
        seen = set()
        while id in previous and id not in seen:
            seen.add(id)
            id = previous[id]
        return len(seen)

    return sorted(listed, key=lambda spec: (spec.campaign, generation(spec.id), spec.id))
