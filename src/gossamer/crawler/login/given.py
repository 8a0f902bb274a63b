"""The login as the user gives it. Messages quote no value, nor anything that may be one."""

import os
from collections.abc import Mapping

from gossamer.errors import UsageError
from gossamer.fetch.settings import FormLogin
from gossamer.spec.run_options import Pairs
from gossamer.web.urls import InvalidUrl, seed_url

_FROM_ENVIRONMENT = "env:"


def form_login(login: str | Mapping[str, str] | None, more: Pairs) -> FormLogin | None:
    if not (login or more):
        return None
    fields: dict[str, object] = dict(login) if isinstance(login, Mapping) else {"url": login}
    if not isinstance(url := fields.pop("url", None), str) or not url:
        raise UsageError('A login needs the page of its form: --login URL, or login={"url": ...} in Python.')
    fields.update(more if isinstance(more, Mapping) else map(_typed, [more] if isinstance(more, str) else more))
    if not fields:
        raise UsageError("--login needs the form's fields, as in --login-field user=ann --login-field pass=env:PASS.")
    for name, value in fields.items():
        if not (isinstance(name, str) and isinstance(value, str)):
            raise UsageError(f"The login's field {name!r} must be text, and is {type(value).__name__}.")
    try:
        return FormLogin(seed_url(url), tuple((name, str(value)) for name, value in fields.items()))
    except InvalidUrl as error:
        raise UsageError(f"--login: {error}. Give the address of the page with the form.") from None


def _typed(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise UsageError("--login-field needs the form NAME=VALUE, or NAME=env:VARIABLE.")
    if not value.startswith(_FROM_ENVIRONMENT):
        return name, value
    variable = value.removeprefix(_FROM_ENVIRONMENT)
    if not os.environ.get(variable):
        raise UsageError(f"--login-field {name}: the environment variable {variable} is not set, or empty. Export it.")
    return name, os.environ[variable]
