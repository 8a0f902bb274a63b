"""Keeping a campaign fresh, and seeing what changed."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response
from starlette.responses import RedirectResponse

from gossamer.cockpit.errors import first_message, status_of
from gossamer.cockpit.parameters import Named, Root, Round, Text
from gossamer.cockpit.rendering import View, path_of
from gossamer.cockpit.shown import Shown
from gossamer.spec import InvalidSpec
from gossamer.spec.values import SECONDS, write_number
from gossamer.workspace import changes as comparing

routes = APIRouter(prefix="/crawls/{name}")

Short = Annotated[str, Form(max_length=100)]
_WITH_EDITS = 20  # rows on a screen
_LATEST_ROUNDS = 5


@routes.get("/changes")
def changes(
    view: View,
    workspace: Root,
    shown: Shown,
    since: Text = "",
    since_round: Round = None,
    round: Round = None,
    change: Text = "",
) -> Response:
    campaign, status, comparison = view.campaign, view.campaign.status(), None
    if not since and (status.round > 1 or since_round or round):
        comparison = comparing.of_rounds(campaign, since_round, round)
    elif other := since or comparing.usual_partner(workspace, campaign):
        comparison = comparing.of_crawls(workspace.campaign(other), campaign)
    values: dict[str, Any] = {"comparison": comparison, "cached": None, "change": change, "typed": {}}
    if comparison:
        cached, rows = comparison.changes(change or None, *shown.span(_WITH_EDITS))
        if file := shown.file("changes", comparing.side_by_side(rows), cached):
            return file
        values |= {"cached": cached, "rows": rows}
    return _with_controls(view, workspace, 200, values)


def _with_controls(view: View, workspace: Root, status_code: int, values: dict[str, Any]) -> Response:
    status, every = view.campaign.status(), view.campaign.crawl.spec.crawl_settings.refresh_every
    values |= {
        "status": status,
        "every": every and write_number(every, SECONDS),
        "rounds": comparing.rounds(view.campaign, status, 0, _LATEST_ROUNDS),
        "others": [name for name in workspace.names() if name != view.campaign.name],
        "can_recrawl": workspace.can_create,
        "edit_label": comparing.edit_label,
    }
    return view.render("changes.html", status_code, **values)


@routes.post("/changes")
def schedule(view: View, workspace: Root, every: Short = "", budget: Short = "", end: Short = "") -> Response:
    try:
        view.campaign.keep_fresh(None if end else every, budget)
    except InvalidSpec as error:
        field = "budget" if error.problems[0].field.endswith("budget") else "every"
        typed = {"every": every, "budget": budget, "field": field, "error": first_message(error)}
        return _with_controls(view, workspace, status_of(error), {"comparison": None, "cached": None, "typed": typed})
    return RedirectResponse(f"{path_of(view.campaign.name)}/changes", 303)


@routes.post("/refresh")
def refresh(campaign: Named) -> Response:
    campaign.resume(refresh=True)
    return RedirectResponse(f"{path_of(campaign.name)}/changes", 303)


@routes.post("/recrawl")
def recrawl(campaign: Named, workspace: Root) -> Response:
    return RedirectResponse(f"{path_of(workspace.recrawl(campaign).name)}/changes", 303)


@routes.get("/rounds")
def rounds(view: View, shown: Shown) -> Response:
    status = view.campaign.status()
    found = comparing.rounds(view.campaign, status, *shown.span())
    return shown.file("rounds", found) or view.render("rounds.html", status=status, rounds=found)


@routes.get("/history")
def history(view: View, shown: Shown, url: str) -> Response:
    versions = view.listing("history", *shown.span(_WITH_EDITS), url=url)
    values = {"url": url, "versions": versions, "edit_label": comparing.edit_label}
    return shown.file("history", comparing.side_by_side(versions)) or view.render("history.html", **values)
