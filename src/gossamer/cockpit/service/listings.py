"""A route for each declared listing."""

from inspect import Parameter, Signature
from itertools import starmap
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from gossamer.api.reports import Option, listings
from gossamer.cockpit.parameters import Limit, Named, Offset, Wait
from gossamer.cockpit.service.shapes import Analysed, Listing
from gossamer.workspace import reading
from gossamer.workspace.cached_reports import cached_report, kind_for

routes = APIRouter(prefix="/api/crawls/{name}", tags=["results"])


def _add_route(route: str) -> None:
    declared = listings()[route]

    def answer(campaign: Named, offset: int, limit: int, wait: float = 0, **options: Any) -> Listing:
        cached = cached_report(campaign, kind_for(declared), wait=wait) if declared.needs else None
        window = reading.listing(campaign, route, offset, limit, **options)
        return Analysed.by(cached, window, window.left_out) if cached else Listing.of(window)

    parameters = [("campaign", Named, Parameter.empty), *starmap(_parameter, declared.served_options().items())]
    parameters += [("offset", Offset, 0), ("limit", Limit, declared.window_size)]
    parameters += [("wait", Wait, 30)] if declared.needs else []
    answer.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=value) for name, kind, value in parameters],
        return_annotation=Analysed if declared.needs else Listing,
    )
    summary = (declared.__doc__ or "").partition("\n")[0]  # the rest is about the command
    routes.get(f"/{route}", name=route.rpartition("/")[2], description=summary)(answer)


def _parameter(name: str, option: Option) -> tuple[str, Any, Any]:
    kind: Any = Literal[option.choices] if option.choices else option.kind
    limits: dict[str, Any] = {"ge": option.least, "le": 10**9} if kind in (int, float) else {}
    limits |= {"max_length": option.longest} if kind is str else {}
    kind = list[kind] if option.repeats else kind | None if option.default is None else kind
    query = Query(description=option.help, alias=name, **limits)
    return option.name, Annotated[kind, query], Parameter.empty if option.required else option.default


for _route in listings():
    _add_route(_route)
