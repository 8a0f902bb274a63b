"""Making and changing campaigns."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import UploadFile
from starlette.responses import RedirectResponse

from gossamer.api.specs import SUGGESTIONS
from gossamer.cockpit.access import MAX_BODY
from gossamer.cockpit.errors import first_message, status_of
from gossamer.cockpit.form import SpecForm
from gossamer.cockpit.form.checking import checked, name_problems
from gossamer.cockpit.parameters import Root
from gossamer.cockpit.rendering import View, address, path_of, render
from gossamer.cockpit.sign_in import MOST_FIELDS
from gossamer.cockpit.views.versions import numbered, spec_file
from gossamer.errors import UsageError
from gossamer.spec import CrawlSpec, InvalidSpec, parse_spec
from gossamer.spec.problems import Problem, invalid
from gossamer.spec.sections import IDENTIFIERS
from gossamer.spec.versions import next_version
from gossamer.workspace import examples
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.credentials import Credentials
from gossamer.workspace.errors import Conflict
from gossamer.workspace.preview import preview
from gossamer.workspace.root import Workspace, subject_of

routes = APIRouter()

RUNS = ("resume", "retry", "refresh")  # the heading's buttons, which save an edit before they act
_LEARNT = "The words of that page are now under “Pages like these”. Nothing is saved yet."


@dataclass
class Submission:
    values: dict[str, str]
    upload: bytes


async def _submission(request: Request) -> Submission:
    async with request.form(max_files=1, max_fields=MOST_FIELDS, max_part_size=MAX_BODY) as form:
        upload = form.get("file")
        values = {name: value for name, value in form.items() if isinstance(value, str)}
        return Submission(values, await upload.read() if isinstance(upload, UploadFile) else b"")


Submitted = Annotated[Submission, Depends(_submission)]


def shown(form: SpecForm, typed: dict[str, str], notice: str = "", scored: object = None) -> dict[str, Any]:
    return {"form": form, "typed": typed, "suggestions": SUGGESTIONS, "notice": notice, "scored": scored}


def blank_identifiers(spec: CrawlSpec) -> SpecForm:
    form = SpecForm.showing(spec)
    for control in form.of(IDENTIFIERS):
        control.text = ""
    return form


@routes.get("/new")
def new(workspace: Root, like: str = "", example: str = "") -> Response:
    """Blank, a copy of the campaign `like`, or a search of its sites for more like one of its pages."""
    if like and example:
        form = blank_identifiers(examples.search_like(workspace.campaign(like), example))
        return render("new.html", **shown(form, {"purpose": "topic"}, _LEARNT))
    return render(
        "new.html", **shown(blank_identifiers(workspace.campaign(like).crawl.spec) if like else SpecForm(), {})
    )


@routes.post("/new")
def create(sent: Submitted, workspace: Root) -> Response:
    status, answer = _Handling(sent, workspace, None).act()
    return answer if isinstance(answer, Response) else render("new.html", status, **answer)


@routes.get("/crawls/{name}/edit")
def edit(view: View, version: int | None = None, example: str = "") -> Response:
    specs = view.campaign.crawl.specs
    spec, typed = numbered(specs, version or len(specs)), {"edited": specs[-1].id, "version": str(version or "")}
    form = SpecForm.showing(examples.with_example(spec, view.campaign, example) if example else spec)
    typed["unsaved"] = "true" if example or spec != specs[-1] else ""
    return view.render("edit.html", **shown(form, typed, _LEARNT if example else ""))


@routes.post("/crawls/{name}/edit")
def revise(view: View, sent: Submitted, workspace: Root) -> Response:
    status, answer = _Handling(sent, workspace, view.campaign).act()
    return answer if isinstance(answer, Response) else view.render("edit.html", status, **answer)


class _Handling:
    """Does what the pressed button says. Whatever goes wrong, the form comes back as it was typed."""

    def __init__(self, sent: Submission, workspace: Workspace, campaign: Campaign | None) -> None:
        self._upload, self._workspace, self._campaign = sent.upload, workspace, campaign
        self._typed, self._form = sent.values | {"unsaved": "true"}, SpecForm.typed(sent.values)
        self._action, self._name = sent.values.get("action", ""), sent.values.get("name", "").strip()

    def act(self) -> tuple[int, Response | dict[str, Any]]:
        """An answer, or what the form's template needs."""
        form, status = self._form, 422
        try:
            if self._action == "import":
                return 200, shown(
                    self._imported(), self._typed, "The file has filled in the form. Nothing is saved yet."
                )
            if self._action == "preview" or self._action.startswith("export."):
                spec = form.spec()
                if not form.has_errors and self._action == "preview":
                    return 200, shown(form, self._typed, scored=self._scored(spec))
                answer = None if form.has_errors else self._exported(spec)
            else:
                answer = self._saved()
        except UsageError as error:
            answer, status = None, status_of(error)
            form.blame(error.problems if isinstance(error, InvalidSpec) else [Problem("", str(error))])
        if answer and self._campaign and self._action in RUNS:
            self._campaign.resume(retry_failed=self._action == "retry", refresh=self._action == "refresh")
        return status if form.has_errors else 200, answer or shown(form, self._typed)

    def _saved(self) -> Response | None:
        form, campaign, typed = self._form, self._campaign, self._form.credentials.typed
        starts = self._action in RUNS if campaign else self._action != "save"
        spec = checked(form, self._workspace, campaign, starts=starts)
        if self._name and not campaign:
            form.blame(name_problems(self._workspace, self._name))
        if form.has_errors or form.warned_of not in ("", self._typed.get("warned")):
            return None
        if not campaign:
            made = self._workspace.create(self._name or None, spec, start=starts, credentials=typed)
            return RedirectResponse(way_to_the_answer(made, self._typed.get("purpose", "") * starts), 303)
        edited, base = self._typed.get("edited"), path_of(campaign.name)
        try:
            saved = campaign.replace_spec(edited, spec, typed)
        except Conflict:
            self._typed["edited"] = campaign.crawl.spec.id
            raise
        news = "new" if saved.id != edited else "secrets" if form.credentials.ticket else "same"
        return RedirectResponse(base if starts else address(f"{base}/versions", saved=news), 303)

    def _imported(self) -> SpecForm:
        if not self._upload:
            raise invalid("choose a JSON or RDF file that is not empty.", "file")
        try:
            form = SpecForm.showing(parse_spec(self._upload))
        except InvalidSpec as error:
            raise InvalidSpec([Problem("file", f"in the file: {problem}") for problem in error.problems]) from error
        logs_in, form.credentials = form.credentials.logs_in, self._form.credentials
        form.credentials.logs_in |= logs_in
        return form

    def _exported(self, spec: CrawlSpec) -> Response:
        """Under the identifiers that it has, or would get."""
        suffix = self._action.removeprefix("export.")
        if not self._campaign:
            return spec_file(next_version((), spec), self._name or subject_of(spec), suffix)
        specs = self._campaign.crawl.specs
        opened = [each for number, each in enumerate(specs, 1) if str(number) == self._typed.get("version")]
        unchanged = (each for each in opened if each.revised_as(spec) is each)
        return spec_file(next(unchanged, None) or specs[-1].revised_as(spec), self._campaign.name, suffix)

    def _scored(self, spec: CrawlSpec) -> dict[str, Any]:
        url = self._typed.get("preview", "").strip() or next(iter(spec.get_seed_urls()), "")
        try:
            return preview(spec, url, public_only=self._workspace.public_only, credentials=self._held())
        except UsageError as error:
            raise invalid(first_message(error), "preview") from error

    def _held(self) -> Credentials:
        typed = self._form.credentials.typed
        return self._campaign.credentials if self._campaign and not typed.login_fields else typed


def way_to_the_answer(campaign: Campaign, purpose: str) -> str:
    return address(f"{path_of(campaign.name)}/answer", purpose=purpose) if purpose else path_of(campaign.name)
