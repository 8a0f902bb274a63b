"""How a site holds together: its graph and its audit."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from gossamer.cockpit.rendering import View
from gossamer.cockpit.shown import Shown
from gossamer.output.rows import Row
from gossamer.workspace.audits import audit_summary
from gossamer.workspace.cached_reports import cached_report
from gossamer.workspace.graphs import GRAPH_OPTIONS, GraphView, ranked

routes = APIRouter(prefix="/crawls/{name}")

_RANKED = 15  # on one screen


@routes.get("/graph")
def graph(
    view: View, shown: Shown, which: Annotated[GraphView, Query(alias="view")] = "pages", dot: str = ""
) -> Response:
    cached = cached_report(view.campaign, f"graph-{which}")
    rank = ranked(cached.value, dot, *shown.span(_RANKED))
    values = {"view": which, "options": GRAPH_OPTIONS[which], "cached": cached, "rank": rank, "dot": dot}
    return shown.file("rank", rank, cached) or view.render("graph.html", **values)


@routes.get("/audit")
def audit(
    view: View, shown: Shown, severity: Literal["", "error", "warning", "notice"] = "", kind: str = "", cause: str = ""
) -> Response:
    """The checks; the causes of a kind or check; or the places of a cause."""
    cached, summary = cached_report(view.campaign, "audit"), audit_summary(view.campaign)
    values = {"cached": cached, "summary": summary, "kind": kind, "cause": cause}
    if not kind:
        return view.render("audit.html", severity=severity, **values)
    if cause:
        rows = view.listing("audit", *shown.span(), kind=kind, cause=cause)
    else:
        rows = view.listing("audit/causes", *shown.span(), kind=kind)
        rows = replace(rows, items=[*map(_flat_cause, rows.items)])
    return shown.file("audit", rows, cached) or view.render("findings.html", rows=rows, **values)


def _flat_cause(row: Row) -> Row:
    example = row["example"]
    return {
        **{key: example[key] for key in ("severity", "check")},
        **{key: row[key] for key in ("cause", "fix", "pages", "places")},
        **{f"example_{key}": example[key] for key in ("page", "detail")},
    }
