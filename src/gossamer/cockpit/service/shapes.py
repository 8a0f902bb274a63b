"""The bodies of requests and answers."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from gossamer.output.window import Window
from gossamer.spec.formats import MEDIA_TYPES
from gossamer.workspace.cached_reports import CachedReport

SPEC_CONTENT = {
    media_type: {"schema": {"$ref": "#/components/schemas/CrawlSpec"} if syntax == "json" else {"type": "string"}}
    for syntax, media_type in MEDIA_TYPES.items()
}
STATUS_CONTENT = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Status"}}}}


class Listing(BaseModel):
    items: list[dict[str, Any]]
    offset: int
    limit: int
    total: int | None = Field(description="Null where counting would take long.")
    next_offset: int | None = Field(description="Null on the last page.")
    notes: list[str] = Field(description="What was left out, or went wrong.")

    @classmethod
    def of(cls, window: Window, notes: Sequence[str] = (), **more: Any) -> Self:
        shown = {name: getattr(window, name) for name in Listing.model_fields if name != "notes"}
        return cls(**shown, notes=[*notes, *window.left_out], **more)


class Analysed(Listing):
    """Rows from an analysis that runs in the background."""

    current: bool = Field(description="False if the crawl has changed since the analysis. Ask again for newer rows.")
    pages_covered: int

    @classmethod
    def by(cls, cached: CachedReport, window: Window, notes: Sequence[str] = ()) -> Self:
        notes = list(dict.fromkeys([*filter(None, [cached.error]), *notes]))
        return cls.of(window, notes, current=cached.current, pages_covered=cached.pages)


class Steering(BaseModel):
    """Further keys are spec options as `gossamer.crawl` takes them, such as `topic` or `max_pages`."""

    model_config = ConfigDict(extra="allow")

    spec: str | None = Field(None, description="The identifier of a stored spec.")
    seeds: list[str] = Field([], description="URLs to add to the spec's.")


class NewCrawl(Steering):
    name: str | None = Field(None, description="By default, after the first seed.")


class Recrawl(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str | None = Field(None, description="By default, the earlier crawl's name and today's date.")


class Renaming(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str


class Restoring(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str | None = Field(default=None, description="Which of those with this name. By default, the latest.")
    name: str | None = Field(default=None, description="By default, the one that it had.")
