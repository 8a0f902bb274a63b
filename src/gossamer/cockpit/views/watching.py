"""The list of campaigns, and watching and controlling one."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response
from starlette.responses import RedirectResponse

from gossamer.cockpit.charts import charts
from gossamer.cockpit.errors import status_of
from gossamer.cockpit.form import LABELS
from gossamer.cockpit.parameters import Named, Offset, Root, Text
from gossamer.cockpit.rendering import address, path_of, render, render_view
from gossamer.errors import UsageError
from gossamer.spec import InvalidSpec
from gossamer.spec.options import build_spec
from gossamer.workspace import watching
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.reading import listing
from gossamer.workspace.root import Workspace

routes = APIRouter()

Typed = Annotated[str, Form()]
ROWS = 50
_GLIMPSE = 6


@routes.get("/")
def home(workspace: Root, offset: Offset = 0) -> Response:
    if workspace.single:
        return RedirectResponse(path_of(workspace.names()[0]), 303)
    return _home(workspace, offset)


def _home(workspace: Workspace, offset: int, status_code: int = 200, typed: str = "", error: str = "") -> Response:
    crawls = watching.crawls(workspace, offset, ROWS)
    values = {"workspace": workspace, "crawls": crawls, "typed": typed, "error": error}
    return render("home.html", status_code, changed=lambda **query: address("/", **query), **values)


@routes.post("/")
def start_at_once(workspace: Root, url: Typed = "") -> Response:
    try:
        return RedirectResponse(path_of(workspace.create(None, build_spec(None, url.split(), {})).name), 303)
    except UsageError as error:
        return _home(workspace, 0, status_of(error), url, _plainly(error))


@routes.get("/crawls/{name}")
def overview(request: Request, campaign: Named) -> Response:
    return _overview(request, campaign)


def _overview(request: Request, campaign: Campaign, status_code: int = 200, **typed: str) -> Response:
    status = campaign.status()
    values: dict[str, Any] = {
        "status": status,
        "charts": charts(campaign.timeline(status)),
        "hosts": listing(campaign, "hosts", 0, _GLIMPSE),
        "queue": watching.queue(campaign, 0, _GLIMPSE),
        "failures": watching.seed_failures(campaign) if status.stop_reason == "seeds_failed" else {},
        "log": watching.log_tail(campaign, 12),
    }
    return render_view(request, campaign, "overview.html", status_code, typed=typed, **values)


@routes.get("/crawls/{name}/heading")
def heading(request: Request, campaign: Named) -> Response:
    """All that a view needs in order to keep the crawl's state fresh."""
    return render_view(request, campaign, "crawl.html")


@routes.post("/crawls/{name}/control")
def control(campaign: Named, action: Annotated[Literal["pause", "resume", "retry", "stop"], Form()]) -> Response:
    if action in ("resume", "retry"):
        campaign.resume(retry_failed=action == "retry")
    else:
        (campaign.pause if action == "pause" else campaign.stop)()
    return RedirectResponse(path_of(campaign.name), 303)


@routes.post("/crawls/{name}")
def steer(
    request: Request,
    campaign: Named,
    kind: Annotated[Literal["topic", "entity", "seed", "exclude"], Form()],
    value: Typed = "",
) -> Response:
    try:
        campaign.add(kind, value)
    except UsageError as error:
        return _overview(request, campaign, status_of(error), kind=kind, value=value, error=_plainly(error))
    return RedirectResponse(f"{path_of(campaign.name)}#steer", 303)


@routes.post("/crawls/{name}/recrawl")
def recrawl(campaign: Named, workspace: Root) -> Response:
    return RedirectResponse(path_of(workspace.recrawl(campaign).name), 303)


@routes.get("/crawls/{name}/sites")
def sites(request: Request, campaign: Named, q: Text = "", offset: Offset = 0) -> Response:
    return render_view(request, campaign, "sites.html", q=q, hosts=listing(campaign, "hosts", offset, ROWS, q=q))


@routes.get("/crawls/{name}/queue")
def queue(request: Request, campaign: Named, offset: Offset = 0) -> Response:
    return render_view(request, campaign, "queue.html", queue=watching.queue(campaign, offset, ROWS))


@routes.get("/crawls/{name}/versions")
def versions(request: Request, campaign: Named, saved: str = "") -> Response:
    values = {"versions": watching.versions(campaign), "labels": LABELS, "saved": saved}
    return render_view(request, campaign, "versions.html", **values)


def _plainly(error: UsageError) -> str:
    message = error.problems[0].message if isinstance(error, InvalidSpec) else str(error)
    return message[:1].upper() + message[1:]
