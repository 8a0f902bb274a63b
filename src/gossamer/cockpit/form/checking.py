"""Everything that can be known to be wrong with a form before anything is saved, found in one go."""

import time
from collections.abc import Iterator

from gossamer.api.spec_checks import doubts, faults
from gossamer.cockpit.errors import first_message
from gossamer.cockpit.form.credentials import PAGE, SOURCES
from gossamer.cockpit.form.spec_form import SpecForm
from gossamer.errors import UsageError
from gossamer.spec import CrawlSpec
from gossamer.spec.problems import Problem
from gossamer.workspace.admission import admission_problems, login_problems
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.credentials import Credentials, typed_sources
from gossamer.workspace.root import Workspace

_START, _END = "crawlStartDate", "crawlEndDate"
_DAY, _SLACK = 86_400, 120
_WARNINGS = {
    SOURCES: "The keywords will not be searched, because no service is named. Add one, such as hackernews.",
    "apiCrawlSpec.keywords": "No service will be searched, because there are no keywords. Add one.",
    _END: "This is in the past, so the campaign cannot run. Move it or clear it.",
}


def warnings_about(spec: CrawlSpec) -> list[Problem]:
    """A form's identifiers are put right as it is saved, so they need none."""
    found = (each for each in doubts(spec) if each.field != "crawlSpecificationIdentifier")
    return [Problem(each.field, _WARNINGS.get(each.field, each.message)) for each in found]


def checked(form: SpecForm, workspace: Workspace, campaign: Campaign | None, *, starts: bool) -> CrawlSpec:
    """The form's spec, which is to be saved only if the form has got no marks. Old warnings are not repeated."""
    spec, current = form.spec(), campaign.crawl.spec if campaign else CrawlSpec()
    held = Credentials()
    for each in (*([campaign.credentials] if campaign else []), form.credentials.typed):
        held.add(each)
    form.blame(faults(spec))
    form.blame(admission_problems(spec, current, public_only=workspace.public_only))
    form.blame(login_problems(form.credentials.typed.login_page, PAGE, public_only=workspace.public_only))
    form.blame(_lacking(form, spec, current, held, starts=starts and not campaign))
    known = list(warnings_about(current))
    new = [each for each in warnings_about(spec) if each not in known or each.field == _END]
    form.blame(each for each in new if each.field == _END and starts and not form.at(_END))
    form.blame([each for each in (*new, *_passed(form, spec, current)) if not form.at(each.field)], as_warnings=True)
    return spec


def name_problems(workspace: Workspace, name: str) -> Iterator[Problem]:
    try:
        workspace.check_free(name)
    except UsageError as error:
        yield Problem("name", first_message(error))


def _lacking(
    form: SpecForm, spec: CrawlSpec, current: CrawlSpec, held: Credentials, *, starts: bool
) -> Iterator[Problem]:
    """A campaign that is there already asks for what it lacks when it is next started."""
    if starts and held.lacks_login(spec) and not form.credentials.problems:
        yield Problem(PAGE, "this campaign logs in. Type the login, or untick that.")
    for source in held.lacks_tokens(spec):
        if source not in typed_sources(current):
            place = f"{SOURCES}[{spec.crawl_settings.api_sources.index(source)}].token"
            yield Problem(place, "this service needs an access token from your account there.")


def _passed(form: SpecForm, spec: CrawlSpec, current: CrawlSpec) -> Iterator[Problem]:
    """Today, without a time, is a fair way to say now."""
    slack = _SLACK if getattr(form.controls[_START], "time", "") else _DAY
    if spec.starts_at not in (None, current.starts_at) and (spec.starts_at or 0) + slack < time.time():
        yield Problem(_START, "This is in the past, so the campaign does not wait.")
