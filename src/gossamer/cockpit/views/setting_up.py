"""Making and changing campaigns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import UploadFile
from starlette.responses import RedirectResponse

from gossamer.api.specs import SUGGESTIONS
from gossamer.cockpit.access import INERT, MAX_BODY
from gossamer.cockpit.errors import first_message, status_of
from gossamer.cockpit.form import SpecForm
from gossamer.cockpit.parameters import Named, Root
from gossamer.cockpit.rendering import View, address, path_of, render
from gossamer.errors import UsageError
from gossamer.spec import CrawlSpec, InvalidSpec, dump_spec, parse_spec
from gossamer.spec.formats import MEDIA_TYPES, SUFFIXES
from gossamer.spec.problems import Problem, invalid
from gossamer.spec.sections import IDENTIFIERS
from gossamer.workspace.errors import Conflict, NotFound
from gossamer.workspace.preview import preview

routes = APIRouter()


@dataclass
class Submission:
    values: dict[str, str]
    upload: bytes


async def _submission(request: Request) -> Submission:
    async with request.form(max_files=1, max_fields=50_000, max_part_size=MAX_BODY) as form:
        upload = form.get("file")
        values = {name: value for name, value in form.items() if isinstance(value, str)}
        return Submission(values, await upload.read() if isinstance(upload, UploadFile) else b"")


Submitted = Annotated[Submission, Depends(_submission)]


@routes.get("/new")
def new(workspace: Root, like: str | None = None) -> Response:
    form = SpecForm.showing(workspace.campaign(like).crawl.spec) if like else SpecForm()
    for control in form.of(IDENTIFIERS):
        control.text = ""
    return render("new.html", **_shown(form, {}))


@routes.post("/new")
def create(sent: Submitted, workspace: Root) -> Response:
    def save(spec: CrawlSpec) -> str:
        name = sent.values.get("name", "").strip() or None
        return path_of(workspace.create(name, spec, start=sent.values.get("action") != "save").name)

    return _act(sent, workspace, save, partial(render, "new.html"))


@routes.get("/crawls/{name}/edit")
def edit(view: View, version: int | None = None) -> Response:
    specs = view.campaign.crawl.specs
    form = SpecForm.showing(_numbered(specs, version or len(specs)))
    return view.render("edit.html", **_shown(form, {"edited": specs[-1].id}))


@routes.post("/crawls/{name}/edit")
def revise(view: View, sent: Submitted, workspace: Root) -> Response:
    def save(spec: CrawlSpec) -> str:
        edited = sent.values.get("edited")
        try:
            revised = view.campaign.replace_spec(edited, spec)
        except Conflict:
            sent.values["edited"] = view.campaign.crawl.spec.id
            raise
        return address(f"{path_of(view.campaign.name)}/versions", saved="same" if revised.id == edited else "new")

    return _act(sent, workspace, save, partial(view.render, "edit.html"))


@routes.get("/crawls/{name}/versions/{version}.{suffix}")
def export_version(campaign: Named, version: int, suffix: str) -> Response:
    return _attachment(_numbered(campaign.crawl.specs, version), suffix)


def _act(
    sent: Submission, workspace: Root, save: Callable[[CrawlSpec], str], show: Callable[..., Response]
) -> Response:
    """Do what the pressed button says. Whatever goes wrong, the form comes back as it was typed."""
    form, action = SpecForm.typed(sent.values), sent.values.get("action", "")
    try:
        if action == "import":
            form = SpecForm.showing(_imported(sent.upload))
            return show(**_shown(form, sent.values, notice="The file has filled in the form. Nothing is saved yet."))
        if action == "preview":
            return show(**_shown(form, sent.values, scored=_scored(form, sent.values, workspace)))
        if action.startswith("export."):
            return _attachment(form.spec(), action.removeprefix("export."))
        return RedirectResponse(save(form.spec()), 303)
    except UsageError as error:
        form.blame(error.problems if isinstance(error, InvalidSpec) else [Problem("", str(error))])
        return show(status_of(error), **_shown(form, sent.values))


def _shown(form: SpecForm, typed: dict[str, str], notice: str = "", scored: object = None) -> dict[str, Any]:
    return {"form": form, "typed": typed, "suggestions": SUGGESTIONS, "notice": notice, "scored": scored}


def _imported(upload: bytes) -> CrawlSpec:
    if not upload:
        raise invalid("choose a JSON or RDF file that is not empty.", "file")
    try:
        return parse_spec(upload)
    except InvalidSpec as error:
        raise InvalidSpec([Problem("file", f"in the file: {problem}") for problem in error.problems]) from error


def _scored(form: SpecForm, typed: dict[str, str], workspace: Root) -> dict[str, Any]:
    spec = form.spec()
    url = typed.get("preview", "").strip() or next(iter(spec.get_seed_urls()), "")
    try:
        return preview(spec, url, public_only=workspace.public_only)
    except UsageError as error:
        raise invalid(first_message(error), "preview") from error


def _numbered(specs: list[CrawlSpec], version: int) -> CrawlSpec:
    if not 1 <= version <= len(specs):
        raise NotFound(f"This campaign has no version {version}.")
    return specs[version - 1]


def _attachment(spec: CrawlSpec, suffix: str) -> Response:
    if (syntax := SUFFIXES.get(f".{suffix}")) is None:
        raise NotFound("A spec can be had as .json, .ttl, .jsonld or .rdf.")
    headers = INERT | {"Content-Disposition": f'attachment; filename="spec.{suffix}"'}
    return Response(dump_spec(spec, syntax), 200, headers, MEDIA_TYPES[syntax])
