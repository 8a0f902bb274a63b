"""Renaming and deleting a campaign, and the bin."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from msgspec.structs import asdict
from starlette.responses import RedirectResponse

from gossamer.cockpit.errors import first_message, status_of
from gossamer.cockpit.parameters import Root, Typed
from gossamer.cockpit.rendering import address, path_of, render
from gossamer.cockpit.shown import Shown
from gossamer.errors import UsageError
from gossamer.output.window import Window
from gossamer.workspace import managing
from gossamer.workspace.campaign_list import row_of
from gossamer.workspace.errors import NotFound

routes = APIRouter()


@routes.get("/crawls/{name}/manage")
def manage(name: str, workspace: Root) -> Response:
    return _manage(workspace, name, name)


@routes.post("/crawls/{name}/manage")
def rename_or_delete(
    name: str, workspace: Root, action: Annotated[Literal["rename", "delete"], Form()], new_name: Typed = ""
) -> Response:
    try:
        if action == "delete":
            return RedirectResponse(address("/", deleted=managing.delete(workspace, name).id), 303)
        managing.rename(workspace, name, new_name.strip())
    except UsageError as error:
        return _manage(workspace, name, new_name or name, status_of(error), **{action: first_message(error)})
    return RedirectResponse(path_of(new_name.strip()), 303)


def _manage(workspace: Root, name: str, typed: str, status_code: int = 200, /, **errors: str) -> Response:
    """It stands outside the campaign's frame, so that a damaged one can be deleted too."""
    workspace.place_of(name)
    return render("manage.html", status_code, crawl=row_of(workspace, name), typed=typed, errors=errors)


@routes.get("/bin")
def show_bin(workspace: Root, shown: Shown) -> Response:
    return _bin(workspace, shown)


@routes.post("/bin")
def restore_or_erase(
    workspace: Root,
    shown: Shown,
    action: Annotated[Literal["restore", "erase"], Form()],
    id: Typed = "",
    name: Typed = "",
    new_name: Typed = "",
) -> Response:
    try:
        if action == "restore":
            return RedirectResponse(path_of(managing.restore(workspace, name, id, new_name.strip() or None)), 303)
        managing.erase(workspace, id)
    except NotFound:
        raise
    except UsageError as error:
        refused = {"id": id, "action": action, "name": new_name, "error": first_message(error)}
        return _bin(workspace, shown, status_of(error), refused)
    return RedirectResponse("/bin", 303)


def _bin(workspace: Root, shown: Shown, status_code: int = 200, refused: object = None) -> Response:
    rows = [*map(asdict, managing.in_the_bin(workspace))]
    window = Window.of(rows, *shown.span(len(rows)))
    return shown.file("bin", window) or render(
        "bin.html", status_code, deleted=window, refused=refused, changed=lambda **query: address("/bin", **query)
    )
