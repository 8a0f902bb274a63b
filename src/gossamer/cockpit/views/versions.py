"""The versions of a campaign's spec."""

from datetime import date
from typing import Any

from fastapi import APIRouter, Response

from gossamer.cockpit.form import LABELS
from gossamer.cockpit.form.spelling import as_text, flat
from gossamer.cockpit.parameters import Named
from gossamer.cockpit.rendering import View
from gossamer.cockpit.shown import Shown, attachment
from gossamer.output.window import Window
from gossamer.spec import CrawlSpec, dump_spec
from gossamer.spec.fields import leaves
from gossamer.spec.formats import MEDIA_TYPES, SUFFIXES
from gossamer.spec.options import FIELDS
from gossamer.workspace import watching
from gossamer.workspace.errors import NotFound

routes = APIRouter(prefix="/crawls/{name}/versions")

_BY_PATH = {about.path: about for about in FIELDS.values()}
_SECRETS = {"login": "a login page", "login-field": "a user and password", "auth": "a site's password"}


@routes.get("")
def versions(view: View, shown: Shown, saved: str = "") -> Response:
    found = [each | {"changes": list(map(_in_words, each["changes"]))} for each in watching.versions(view.campaign)]
    rows = [
        {key: each[key] for key in ("version", "spec", "pages", "posts")}
        | {key: change.get(key) for key in ("field", "change", "old", "new")}
        for each in reversed(found)
        for change in each["changes"] or [{}]
    ]
    table = Window.of(rows, 0, len(rows))
    return shown.file("versions", table) or view.render("versions.html", versions=found, table=table, saved=saved)


@routes.get("/{version}.{suffix}")
def export_version(campaign: Named, version: int, suffix: str) -> Response:
    return spec_file(numbered(campaign.crawl.specs, version), f"{campaign.name}-version-{version}", suffix)


def numbered(specs: list[CrawlSpec], version: int) -> CrawlSpec:
    if not 1 <= version <= len(specs):
        raise NotFound(f"This campaign has no version {version}.")
    return specs[version - 1]


def spec_file(spec: CrawlSpec, name: str, suffix: str) -> Response:
    if (syntax := SUFFIXES.get(f".{suffix}")) is None:
        raise NotFound("A spec can be had as .json, .ttl, .jsonld or .rdf.")
    return Response(dump_spec(spec, syntax), 200, attachment(f"{name}.{suffix}"), MEDIA_TYPES[syntax])


def _in_words(change: dict[str, Any]) -> dict[str, Any]:
    path, kind = change["field"], change["change"]
    sides = {"added": ("new",), "removed": ("old",), "reordered": ()}.get(kind, ("old", "new"))
    values = {side: _setting(change[side], path) if side in sides else None for side in ("old", "new")}
    return {"field": LABELS[path], "change": kind, **values, "is_time": _BY_PATH[path].type is date}


def _setting(value: Any, path: str) -> str:
    about = _BY_PATH[path]
    if isinstance(value, dict):
        columns = {each.path: each for each in leaves(about.type)}
        cells = ((name, as_text(cell, columns[name])) for name, cell in flat(value).items())
        return ", ".join(
            {"weight": f"weight {text}", "tokenVariable": "a token"}.get(name, text) for name, text in cells
        )
    if value is None or isinstance(value, bool):
        return {None: "not set", True: "on", False: "off"}[value]
    names = _SECRETS if about.name == "secrets" else about.option.choices
    return names.get(value) or as_text(value, about)
