"""Finds the login form in a page, and fills it in as a browser would."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from turbohtml import Document, Element

from gossamer.errors import GossamerError
from gossamer.web.forms import submit
from gossamer.web.markup import base_url
from gossamer.web.urls import InvalidUrl, normalise

PASSWORD = "input[type=password i][name]"
_TYPED_IN = ("text", "email", "tel", "password")
USER_ROLE, PASSWORD_ROLE = _ROLES = ":user", ":password"  # stand for whatever the form calls those fields
_ASKS_WHO = re.compile("user|log.?in|sign.?in|identifier|account|e-?mail", re.I)


class LoginError(GossamerError):
    """Trying again would not help, and might lock the account."""


class Submission(NamedTuple):
    url: str
    body: bytes
    used: set[str]  # the names of the user's fields in it
    passwords: set[str]  # the names of the form's fields that hide what is typed


def find_form(document: Document, fields: Mapping[str, str]) -> Element | None:
    """The one with most of the fields. A form to register has the same and more, so the smaller wins."""

    def fit(form: Element) -> tuple[int, bool, int]:
        shared = _names(form) & with_names(form, fields).keys()
        return len(shared), form.select_one(PASSWORD) is not None, -len(_typed_in(form))

    best = max(document.select("form"), key=fit, default=None)
    return best if best is not None and any(fit(best)[:2]) else None


def with_names(form: Element, fields: Mapping[str, str]) -> dict[str, str]:
    """The fields, with each role that this form has a place for under the form's own name for it."""
    free = [each for each in _typed_in(form) if each.attr("name") not in fields]
    names = {PASSWORD_ROLE: password.attr("name")} if (password := form.select_one(PASSWORD)) else {}
    shown = [each for each in free if (each.attr("type") or "").lower() != "password"]
    likely = [each for each in shown if _ASKS_WHO.search(f"{each.attr('name')} {each.attr('autocomplete')}")]
    is_first_step = len(shown) == 1 and (form.attr("method") or "").lower() == "post"  # and no search
    if candidates := likely or (shown if names or is_first_step else []):
        names[USER_ROLE] = candidates[0].attr("name")
    return {names.get(name) or name: value for name, value in fields.items()}


def fill_in(form: Element, document: Document, page: str, fields: Mapping[str, str]) -> Submission:
    """A form without a password is a first step, and is given only the fields that it has."""
    fields = {name: value for name, value in fields.items() if name not in _ROLES}
    names, passwords = _names(form), {each.attr("name") or "" for each in form.select(PASSWORD)}
    blank = {each.attr("name") for each in _typed_in(form) if not each.attr("value")} - fields.keys()
    if passwords and (not passwords & fields.keys() or (blank and fields.keys() - names)):
        asked = ", ".join(dict.fromkeys(each.attr("name") or "" for each in _typed_in(form)))
        raise LoginError(f"The login form at {page} has the fields {asked[:300]}. Use those names in --login-field.")
    given = {name: value for name, value in fields.items() if passwords or name in names}
    is_post, action, body = submit(form, given, document.encoding or "utf-8")
    if not is_post:
        raise LoginError(
            f"The login form at {page} is sent by a script, or would put the password in a URL. "
            "Log in with a browser, and give its --cookies."
        )
    try:
        url = normalise(action, base_url(document, page), document.encoding or "utf-8") if action else page
    except InvalidUrl:
        raise LoginError(f"The login form at {page} is sent by a script. Give a browser's --cookies.") from None
    return Submission(url, body.encode(), set(given), passwords & given.keys())


def _names(form: Element) -> set[str]:
    return {each.attr("name") or "" for each in form.select("input[name], select[name], textarea[name], button[name]")}


def _typed_in(form: Element) -> list[Element]:
    return [each for each in form.select("input[name]") if (each.attr("type") or "text").lower() in _TYPED_IN]
