"""The posts that the API crawler found."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import astuple

from gossamer.store.database import columns, upsert
from gossamer.store.tables import ShardTables

if TYPE_CHECKING:
    from gossamer.store.writer import ShardWriter

SEARCH_STATE = "search "  # each source's progress is kept under this prefix in the shard's state


class PostRow(Struct, gc=False):
    key: str  # the kind of source and the post's id there
    source: str
    keyword: str  # the first that found it
    url: str | None
    text: str
    links: str  # a JSON array
    author: str | None
    language: str | None
    created_at: float | None
    found_at: float
    spec: int

    @property
    def link_list(self) -> list[str]:
        return list(json.loads(self.links))


_ADD = upsert("posts", PostRow).replace("REPLACE", "IGNORE")


def add_post(shard: "ShardWriter", post: PostRow) -> bool:
    """Store a post unless it is there already, and say whether it was new."""
    return shard.db.execute(_ADD, (*astuple(post), shard.commit_number)).rowcount == 1


def stored_posts(shard: ShardTables) -> Iterator[PostRow]:
    """In the order they were found."""
    return (PostRow(*row) for row in shard.db.execute(f"SELECT {columns(PostRow)} FROM posts ORDER BY rowid"))


def search_states(shard: ShardTables) -> list[bytes]:
    query = "SELECT value FROM state WHERE key GLOB ? ORDER BY key"
    return [value for (value,) in shard.db.execute(query, (SEARCH_STATE + "*",))]
