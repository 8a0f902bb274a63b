"""The front page: starting from a purpose, and the list in which campaigns are found, renamed and deleted."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from starlette.responses import RedirectResponse

from gossamer.cockpit import wording
from gossamer.cockpit.errors import status_of
from gossamer.cockpit.parameters import Root, Text
from gossamer.cockpit.purposes import INTERVALS, PURPOSES, options_for
from gossamer.cockpit.rendering import View, address, path_of, render
from gossamer.cockpit.shown import Shown
from gossamer.cockpit.views.setting_up import Submitted, blank_identifiers, shown, way_to_the_answer
from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.spec import InvalidSpec
from gossamer.spec.lists import addresses_in
from gossamer.spec.options import FIELDS, build_spec
from gossamer.workspace import campaign_list, managing

routes = APIRouter()

ORDERS: dict[campaign_list.Order, str] = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "last_run": "Last run first",
    "name": "By name",
    "pages": "Most pages first",
    "bytes": "Largest first",
}
_FIRST_PAGE_PATIENCE = 15  # seconds


@dataclass
class Home:
    workspace: Root
    rows: Shown
    q: Text = ""
    state: Text = ""
    sort: campaign_list.Order = "newest"

    def render(self, status_code: int = 200, **values: Any) -> Response:
        rows = campaign_list.matching(self.workspace, sort=self.sort)
        everything = [row | {"state": wording.standing(row)} for row in rows]
        found = campaign_list.filtered(everything, self.q, self.state)
        window, chosen = Window.of(found, *self.rows.span()), {"q": self.q, "state": self.state, "sort": self.sort}
        values = {"typed": {}, "errors": {}, "deleted": None} | values
        return self.rows.file("campaigns", replace(window, items=[*map(_for_a_file, window.items)])) or render(
            "home.html",
            status_code,
            workspace=self.workspace,
            crawls=window,
            found=found,
            states=Counter(row["state"] for row in everything),
            in_the_bin=len(managing.in_the_bin(self.workspace)),
            chosen=chosen,
            changed=lambda **changes: address("/", **chosen | changes),
            orders=ORDERS,
            purposes=PURPOSES,
            intervals=INTERVALS,
            **values,
        )


HomePage = Annotated[Home, Depends()]


@routes.get("/")
def home(page: HomePage, deleted: Text = "") -> Response:
    if page.workspace.single:
        return RedirectResponse(path_of(page.workspace.names()[0]), 303)
    return page.render(deleted=next((each for each in managing.in_the_bin(page.workspace) if each.id == deleted), None))


@routes.post("/")
def start_at_once(page: HomePage, sent: Submitted) -> Response:
    typed, errors = sent.values, {}
    purpose = typed.get("purpose", "") * (typed.get("purpose") in PURPOSES)
    url, topic, every = typed.get("url", ""), typed.get("topic", ""), typed.get("every") or "1 day"
    if purpose == "topic" and not topic.strip("; "):
        errors["topic"] = "Type a topic, or the address of a page that is about it."
    try:
        options = options_for(purpose, every, topic, anywhere="anywhere" in typed)
        if typed.get("action") == "more":  # the addresses go as typed, for the form to judge
            form = blank_identifiers(build_spec(None, ["example.org"], options))
            form.controls[FIELDS["seed_urls"].path].text = "\n".join(addresses_in(url))
            return render("new.html", **shown(form, {"purpose": purpose}))
        spec = build_spec(None, addresses_in(url), options)
        if not errors:
            return RedirectResponse(way_to_the_answer(page.workspace.create(None, spec), purpose), 303)
    except InvalidSpec as error:
        for field, message in error.problems:
            about = "topic" if field.startswith(("--like", "--topic", "onlineAnalysisConfig")) else "url"
            errors.setdefault(about, wording.sentence(message))
    except UsageError as error:
        return page.render(status_of(error), typed=typed, errors={"url": str(error)})
    return page.render(422, typed=typed, errors=errors)


@routes.get("/crawls/{name}/answer")
def answer(view: View, purpose: Text = "") -> Response:
    """On to a purpose's view once there is a page to show in it. If none comes, the overview says why."""
    status, base = view.campaign.status(), path_of(view.campaign.name)
    if status.pages or status.documents:
        return RedirectResponse(base + PURPOSES.get(purpose, PURPOSES[""]).answer, 303)
    if status.state not in ("starting", "running") or status.seconds > _FIRST_PAGE_PATIENCE:
        return RedirectResponse(base, 303)
    response = view.render("first_page.html", status=status)
    response.headers["Refresh"] = "1"
    return response


def _for_a_file(row: Row) -> Row:
    def when(seconds: float | None) -> str | None:
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")

    times = {"created": row["created_at"], "last_run": row["started_at"], "scheduled": row["starts_at"]}
    return {
        "name": row["name"],
        "state": wording.state_name(row["state"]),
        "first_seed": next(iter(row["seeds"]), None),
        **{key: row[key] for key in ("seed_count", "complete", "pages", "queued", "bytes")},
        **{key: when(seconds) for key, seconds in times.items()},
    }
