"""Watching and controlling a campaign."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response
from starlette.responses import RedirectResponse

from gossamer.cockpit.charts import charts
from gossamer.cockpit.errors import first_message, status_of
from gossamer.cockpit.form.checking import warnings_about
from gossamer.cockpit.parameters import Named, Text, Typed
from gossamer.cockpit.rendering import View, path_of
from gossamer.cockpit.shown import Shown
from gossamer.errors import UsageError
from gossamer.workspace import budget, remedies, watching, wishes
from gossamer.workspace.campaign import ACTIVE_STATES
from gossamer.workspace.progress import progress

routes = APIRouter()

_GLIMPSE = 6


@routes.get("/crawls/{name}")
def overview(view: View) -> Response:
    return _overview(view)


def _overview(view: View, status_code: int = 200, **typed: str) -> Response:
    campaign, status = view.campaign, view.campaign.status()
    samples = campaign.timeline(status)
    has_ended = status.stop_reason is not None and (status.state not in ACTIVE_STATES or bool(status.next_round_at))
    values: dict[str, Any] = {
        "status": status,
        "charts": charts(samples),
        "progress": progress(campaign, status, samples)
        if status.state in ("running", "paused") and not has_ended
        else None,
        "gaps": remedies.gaps(campaign, status) if has_ended and status.stop_reason != "seeds_failed" else [],
        "wrong_guesses": watching.wrong_guesses(campaign),
        "hosts": view.listing("hosts", 0, _GLIMPSE, causes=True),
        "queue": watching.queue(view.campaign, 0, _GLIMPSE),
        "failures": remedies.seed_failures(campaign) if has_ended and not campaign.is_steered(status) else [],
        "doubts": [each for each in warnings_about(campaign.crawl.spec) if each.field != "crawlEndDate"],
        "log": watching.log_tail(view.campaign, 12),
    }
    return view.render("overview.html", status_code, typed=typed, **values)


@routes.get("/crawls/{name}/heading")
def heading(view: View) -> Response:
    """All that a view needs in order to keep the crawl's state fresh."""
    return view.render("crawl.html")


@routes.post("/crawls/{name}/control")
def control(campaign: Named, action: Annotated[Literal["pause", "resume", "retry", "stop"], Form()]) -> Response:
    if action in ("resume", "retry"):
        campaign.resume(retry_failed=action == "retry")
    else:
        (campaign.pause if action == "pause" else campaign.stop)()
    return RedirectResponse(path_of(campaign.name), 303)


@routes.post("/crawls/{name}")
def steer(
    view: View, kind: Annotated[Literal["topic", "entity", "seed", "exclude"], Form()], value: Typed = ""
) -> Response:
    try:
        wishes.add(view.campaign, kind, value)
    except UsageError as error:
        return _overview(view, status_of(error), kind=kind, value=value, error=first_message(error))
    return RedirectResponse(f"{path_of(view.campaign.name)}#steer", 303)


@routes.post("/crawls/{name}/drop")
def drop(campaign: Named, wish: Annotated[str, Form(pattern="^(topic|entity|like|unlike|exclude) ")]) -> Response:
    wishes.drop(campaign, *wish.split(" ", 1))
    return RedirectResponse(f"{path_of(campaign.name)}#steer", 303)


@routes.post("/crawls/{name}/remedy")
def remedy(campaign: Named, gap: Typed, max_pages: Typed = "") -> Response:
    remedies.close_gap(campaign, gap, max_pages)
    return RedirectResponse(path_of(campaign.name), 303)


@routes.post("/crawls/{name}/correct")
def correct(campaign: Named, wrong: Typed, right: Typed) -> Response:
    remedies.correct_seed(campaign, wrong, right)
    return RedirectResponse(path_of(campaign.name), 303)


@routes.get("/crawls/{name}/budget")
def where_it_went(view: View, shown: Shown) -> Response:
    cached, shapes = budget.shapes(view.campaign, *shown.span())
    values = {"cached": cached, "shapes": shapes, "pattern_of": budget.pattern_of}
    return shown.file("budget", shapes, cached) or view.render("budget.html", **values)


@routes.post("/crawls/{name}/avoid")
def avoid(campaign: Named, shape: Annotated[str, Form(max_length=10_000)]) -> Response:
    wishes.add(campaign, "exclude", budget.pattern_of(shape))
    return RedirectResponse(f"{path_of(campaign.name)}/budget", 303)


@routes.get("/crawls/{name}/sites")
def sites(view: View, shown: Shown, q: Text = "") -> Response:
    hosts = view.listing("hosts", *shown.span(), q=q, causes=True)
    return shown.file("sites", hosts) or view.render("sites.html", q=q, hosts=hosts)


@routes.get("/crawls/{name}/queue")
def queue(view: View, shown: Shown) -> Response:
    queued = watching.queue(view.campaign, *shown.span())
    return shown.file("queue", queued) or view.render("queue.html", queue=queued)
