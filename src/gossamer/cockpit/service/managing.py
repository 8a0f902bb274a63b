"""Crawls: renamed, deleted and restored."""

from urllib.parse import quote

from fastapi import APIRouter, Response
from msgspec.structs import asdict

from gossamer.cockpit.parameters import Limit, Offset, Root
from gossamer.cockpit.service.shapes import STATUS_CONTENT, Listing, Renaming, Restoring
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.workspace import managing
from gossamer.workspace.campaign_list import row_of

routes = APIRouter(prefix="/api", tags=["crawls"])


@routes.patch("/crawls/{name}", responses={200: STATUS_CONTENT})
def rename_crawl(name: str, wanted: Renaming, workspace: Root, response: Response) -> Row:
    """Its specs keep their identifiers. 409 while it runs, or if the name is taken."""
    managing.rename(workspace, name, wanted.name)
    response.headers["Location"] = f"/api/crawls/{quote(wanted.name)}"
    return row_of(workspace, wanted.name)


@routes.delete("/crawls/{name}")
def delete_crawl(name: str, workspace: Root) -> Row:
    """Move it to the bin. 409 while it runs."""
    return asdict(managing.delete(workspace, name))


@routes.post("/crawls/{name}/restore", responses={200: STATUS_CONTENT})
def restore_crawl(name: str, workspace: Root, wanted: Restoring | None = None) -> Row:
    """Bring it back from the bin. 409 if its name has been taken since."""
    wanted = wanted or Restoring()
    return row_of(workspace, managing.restore(workspace, name, wanted.id, wanted.name))


@routes.get("/bin")
def list_deleted(workspace: Root, offset: Offset = 0, limit: Limit = 100) -> Listing:
    """The deleted crawls, the latest first."""
    return Listing.of(Window.of([*map(asdict, managing.in_the_bin(workspace))], offset, limit))


@routes.delete("/bin/{id}", status_code=204)
def erase_deleted(id: str, workspace: Root) -> None:
    """Remove a deleted crawl from the disk, for good."""
    managing.erase(workspace, id)
