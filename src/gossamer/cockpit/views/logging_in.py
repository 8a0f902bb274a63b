"""Asking again for a crawl's login or tokens, which the server forgets when it stops."""

from typing import Literal

from fastapi import APIRouter, Response
from starlette.responses import RedirectResponse

from gossamer.cockpit.form import SpecForm
from gossamer.cockpit.form.credentials import PAGE, SOURCES
from gossamer.cockpit.parameters import Root
from gossamer.cockpit.rendering import View, path_of
from gossamer.cockpit.views.setting_up import Submitted
from gossamer.spec.problems import Problem
from gossamer.workspace.admission import login_problems

routes = APIRouter(prefix="/crawls/{name}/log-in")

Then = Literal["resume", "retry", "refresh", "recrawl"]


@routes.get("")
def ask_for_credentials(view: View) -> Response:
    form = SpecForm()
    form.credentials.page = view.campaign.login_page
    return _asking(view, form)


@routes.post("")
def go_on_with_credentials(view: View, sent: Submitted, workspace: Root, then: Then = "resume") -> Response:
    campaign, form = view.campaign, SpecForm.typed(sent.values)
    spec, held, typed = campaign.crawl.spec, campaign.credentials, form.credentials.typed
    form.blame([*form.credentials.problems, *login_problems(typed.login_page, PAGE, public_only=campaign.public_only)])
    if not form.has_errors:
        held.add(typed)
        form.blame([Problem(PAGE, "type the login.")] * held.lacks_login(spec))
        form.blame([Problem(SOURCES, "type each token.")] * bool(held.lacks_tokens(spec)))
    if form.has_errors:
        return _asking(view, form, 422)
    if then == "recrawl":
        campaign = workspace.recrawl(campaign)
    else:
        campaign.resume(retry_failed=then == "retry", refresh=then == "refresh")
    return RedirectResponse(path_of(campaign.name), 303)


def _asking(view: View, form: SpecForm, status: int = 200) -> Response:
    spec, held = view.campaign.crawl.spec, view.campaign.credentials
    return view.render("log_in.html", status, form=form, login=held.lacks_login(spec), sources=held.lacks_tokens(spec))
