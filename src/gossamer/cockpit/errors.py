"""Every failure in one shape: JSON for programs, a page for people."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from gossamer.cockpit.rendering import address, path_of, render
from gossamer.cockpit.wording import sentence
from gossamer.errors import GossamerError, UsageError
from gossamer.spec import InvalidSpec, SpecConflict
from gossamer.spec.problems import Problem
from gossamer.workspace.errors import Conflict, CredentialsNeeded, NotFound

_CODES = {413: "too_large", 421: "unknown_host", 422: "invalid"}  # the rest go by HTTP's names
_PLAINER = {"Not Found": "There is nothing at this address.", "Method Not Allowed": "This route has no such method."}


class FieldProblem(BaseModel):
    field: str
    message: str


class Error(BaseModel):
    status: int
    code: str
    message: str
    problems: list[FieldProblem]


class Failure(BaseModel):
    error: Error


def is_service(request: Request) -> bool:
    path = request.scope["path"]
    return bool(path.startswith("/api/") or path in ("/api", "/metrics", "/openapi.json"))


def is_for_a_person(request: Request) -> bool:
    """A browser also follows links to the service, for files."""
    return not is_service(request) or "text/html" in request.headers.get("accept", "")


def error_response(
    request: Request,
    status: int,
    message: str,
    problems: Sequence[Problem] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    if not is_for_a_person(request):
        listed = [FieldProblem(field=_encodable(field), message=_encodable(text)) for field, text in problems]
        code = _CODES.get(status, HTTPStatus(status).name.lower())
        error = Error(status=status, code=code, message=_encodable(message), problems=listed)
        return JSONResponse(Failure(error=error).model_dump(), status, headers)
    response = render("error.html", status, code=status, message=message)
    response.headers.update(headers or {})
    return response


def status_of(error: GossamerError) -> int:
    if isinstance(error, Conflict | SpecConflict):
        return 409
    return 404 if isinstance(error, NotFound) else 422 if isinstance(error, UsageError) else 500


def first_message(error: UsageError) -> str:
    """For a form with one field, which needs no naming."""
    return sentence(error.problems[0].message if isinstance(error, InvalidSpec) else str(error))


def handle(request: Request, error: Exception) -> Response:
    if isinstance(error, CredentialsNeeded) and not is_service(request):
        return RedirectResponse(address(f"{path_of(error.name)}/log-in", then=error.action), 303)
    if isinstance(error, GossamerError):
        return error_response(request, status_of(error), str(error), getattr(error, "problems", ()))
    if isinstance(error, HTTPException):
        return error_response(request, error.status_code, _PLAINER.get(error.detail, error.detail), (), error.headers)
    if isinstance(error, RequestValidationError):
        problems = [Problem(".".join(map(str, each["loc"][1:])), f"{each['msg']}.") for each in error.errors()]
        return error_response(request, 422, " ".join(map(str, problems[:10])), problems)
    return error_response(request, 500, "Something unexpected went wrong. The server's output has the details.")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
