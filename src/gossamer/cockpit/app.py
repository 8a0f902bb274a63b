"""The application: the service's routes, the cockpit's views, and the access control before them all."""

from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gossamer import Status, __version__
from gossamer.cockpit.access import AccessControl
from gossamer.cockpit.errors import Failure, handle
from gossamer.cockpit.service import crawls, managing, metrics, results, specs
from gossamer.cockpit.sign_in import Policy
from gossamer.cockpit.views import (
    campaigns,
    changes,
    logging_in,
    reading,
    renaming,
    setting_up,
    structure,
    texts,
    versions,
    watching,
)
from gossamer.errors import GossamerError
from gossamer.spec import CrawlSpec
from gossamer.spec.schema import components
from gossamer.workspace.root import Workspace

VIEWS = (campaigns, renaming, setting_up, logging_in, versions, watching, changes, reading, texts, structure)


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """What the routes say of themselves, plus what access control and the spec's model know."""
        document = super().openapi()
        document["components"]["schemas"].update(components([CrawlSpec, Status], "#/components/schemas/{name}"))
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
        return document


def create_app(workspace: Workspace, policy: Policy) -> ASGIApp:
    app = _Application(
        title="gossamer",
        version=__version__,
        summary="Store crawl specs, run crawls and read their results.",
        docs_url=None,  # both would load scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in (GossamerError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, handle)
    app.state.workspace = workspace
    for routes in (specs.routes, crawls.routes, managing.routes, results.routes, metrics.routes):
        app.include_router(routes, responses={"4XX": {"model": Failure, "description": "The request was refused."}})
    for views in VIEWS:
        app.include_router(views.routes, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("gossamer.cockpit", "static")]))
    return AccessControl(app, policy)
