"""Specs: stored once, and never changed."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from starlette.exceptions import HTTPException

from gossamer.cockpit.parameters import Limit, Offset, Root
from gossamer.cockpit.service.shapes import SPEC_CONTENT, Listing
from gossamer.output.window import Window
from gossamer.spec import dump_spec, parse_spec
from gossamer.spec.formats import MEDIA_TYPES

routes = APIRouter(prefix="/api/specs", tags=["specs"])


async def _body(request: Request) -> bytes:
    return await request.body()


@routes.post(
    "",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": SPEC_CONTENT}},
    responses={201: {"content": SPEC_CONTENT}, 200: {"description": "It was there already.", "content": SPEC_CONTENT}},
)
def store_spec(request: Request, workspace: Root, body: Annotated[bytes, Depends(_body)]) -> Response:
    """Store a spec given as JSON or RDF. 409 if its identifier holds other content; 422 if it is invalid."""
    spec, syntax = parse_spec(body), _syntax(request)
    status = 201 if workspace.put_spec(spec) else 200
    headers = {"Location": f"/api/specs/{quote(spec.id, safe='')}"}
    return Response(dump_spec(spec, syntax), status, headers, MEDIA_TYPES[syntax])


@routes.get("")
def list_specs(workspace: Root, campaign: str | None = None, offset: Offset = 0, limit: Limit = 100) -> Listing:
    """The specs that were stored or that a crawl here has had: by campaign, each after its predecessor."""
    specs = workspace.specs(campaign)
    return Listing.of(Window.starting((spec.to_dict() for spec in specs[offset:]), offset, limit, len(specs)))


@routes.get("/{id:path}", responses={200: {"content": SPEC_CONTENT}})
def get_spec(id: str, request: Request, workspace: Root) -> Response:
    """One spec, as JSON or RDF by the Accept header. Percent-encode the identifier."""
    syntax = _syntax(request)
    return Response(dump_spec(workspace.spec(id), syntax), 200, {"Vary": "Accept"}, MEDIA_TYPES[syntax])


@routes.api_route("/{id:path}", methods=["PUT", "PATCH", "DELETE"], include_in_schema=False)
def change_spec(id: str) -> None:
    raise HTTPException(405, "A spec never changes. POST a new version to /api/specs.", {"Allow": "GET"})


def _syntax(request: Request) -> str:
    """The form that the client likes best, or JSON."""
    liked: dict[str, float] = {}
    for choice in request.headers.get("accept", "").lower().split(","):
        quality = re.search(r";\s*q=([01](?:\.\d*)?)", choice)
        liked[choice.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0
    anything = liked.get("*/*", 0.0)
    return max(
        MEDIA_TYPES, key=lambda syntax: (liked.get(MEDIA_TYPES[syntax], anything), liked.get(MEDIA_TYPES[syntax], 0))
    )
