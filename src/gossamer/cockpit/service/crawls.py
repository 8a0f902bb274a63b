"""Crawls: started, watched and controlled."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from gossamer.cockpit.parameters import Limit, Named, Offset, Root, Text
from gossamer.cockpit.service.shapes import STATUS_CONTENT, Listing, NewCrawl, Recrawl, Steering
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.workspace import campaign_list, changes, watching

routes = APIRouter(prefix="/api/crawls", tags=["crawls"])


@routes.post("", status_code=201, responses={201: STATUS_CONTENT})
def start_crawl(wanted: NewCrawl, workspace: Root, response: Response) -> Row:
    """Start a crawl in a process of its own. One with a start date waits for it. 409 if the name is taken."""
    campaign = workspace.create(wanted.name, workspace.spec_from(wanted.spec, wanted.seeds, wanted.model_extra or {}))
    response.headers["Location"] = f"/api/crawls/{quote(campaign.name)}"
    return campaign_list.summary(campaign)


@routes.get("")
def list_crawls(
    workspace: Root,
    q: Text = "",
    state: Text = "",
    sort: campaign_list.Order = "name",
    offset: Offset = 0,
    limit: Limit = 100,
) -> Listing:
    """The status of every crawl under the root, whoever started it. `q` is looked for in names and first seeds."""
    return Listing.of(Window.of(campaign_list.matching(workspace, q, state, sort), offset, limit))


@routes.get("/{name}", responses={200: STATUS_CONTENT})
def get_crawl(campaign: Named) -> Row:
    """As `gossamer status --json`, with the crawl's name, first seeds, `created_at` and `starts_at`."""
    return campaign_list.summary(campaign)


@routes.post("/{name}/pause", responses={200: STATUS_CONTENT})
def pause(campaign: Named) -> Row:
    """Start no more requests. 409 if the crawl is not running."""
    campaign.pause()
    return campaign_list.summary(campaign)


@routes.post("/{name}/resume", responses={200: STATUS_CONTENT})
def resume(campaign: Named, retry_failed: bool = False) -> Row:
    """Lift a pause, or continue a crawl that has stopped."""
    campaign.resume(retry_failed=retry_failed)
    return campaign_list.summary(campaign)


@routes.post("/{name}/refresh", responses={200: STATUS_CONTENT})
def refresh(campaign: Named) -> Row:
    """Begin a new round. For a schedule, steer `refresh_every` first. 409 while a round is under way."""
    campaign.resume(refresh=True)
    return campaign_list.summary(campaign)


@routes.post("/{name}/stop", responses={200: STATUS_CONTENT})
def stop(campaign: Named) -> Row:
    """Have the crawler commit its work and exit. 409 if the crawl is not running."""
    campaign.stop()
    return campaign_list.summary(campaign)


@routes.post("/{name}/steer", responses={200: STATUS_CONTENT})
def steer(wanted: Steering, campaign: Named, workspace: Root) -> Row:
    """Put a new version of the spec in force: at once if the crawl is running, else for its next run."""
    campaign.steer(None if wanted.spec is None else workspace.spec(wanted.spec), wanted.seeds, wanted.model_extra)
    return campaign_list.summary(campaign)


@routes.post("/{name}/recrawl", status_code=201, responses={201: STATUS_CONTENT})
def recrawl(campaign: Named, workspace: Root, response: Response, wanted: Recrawl | None = None) -> Row:
    """Start a new crawl that fetches what has changed since this one."""
    later = workspace.recrawl(campaign, wanted.name if wanted else None)
    response.headers["Location"] = f"/api/crawls/{quote(later.name)}"
    return campaign_list.summary(later)


@routes.get("/{name}/versions")
def versions(campaign: Named, offset: Offset = 0, limit: Limit = 100) -> Listing:
    """Each version of the spec, with what it changed and the pages and posts gathered under it."""
    return Listing.of(Window.of(watching.versions(campaign), offset, limit))


@routes.get("/{name}/rounds")
def rounds(campaign: Named, offset: Offset = 0, limit: Limit = 100) -> Listing:
    """The crawl and its refreshes, the latest first."""
    return Listing.of(changes.rounds(campaign, campaign.status(), offset, limit))


@routes.get("/{name}/queue")
def queue(campaign: Named, offset: Offset = 0, limit: Limit = 100) -> Listing:
    """The queued URLs, best first, with the reasons for their priority."""
    return Listing.of(watching.queue(campaign, offset, limit))
