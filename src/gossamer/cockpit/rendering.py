"""Templates to responses. Everything is escaped unless it is marked as our own markup."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse

from gossamer import __version__
from gossamer.cockpit import wording
from gossamer.output.templating import templates_of
from gossamer.workspace.campaign import ACTIVE_STATES, Campaign
from gossamer.workspace.reading import language_name


def address(path: str, /, **query: Any) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return f"{path}?{given}" if given else path


def path_of(name: str) -> str:
    return f"/crawls/{quote(name, safe='')}"


def _pieces(text: str, matches: Sequence[tuple[int, int]]) -> Iterator[tuple[str, str]]:
    """A snippet as pairs of the text before a match and the match."""
    position = 0
    for start, end in matches:
        yield text[position:start], text[start:end]
        position = end
    yield text[position:], ""


_templates = templates_of("gossamer.cockpit", finalize=lambda value: "" if value is None else value)
_templates.filters.update(percent="{:.0%}".format, pieces=_pieces)
_templates.filters.update(
    {name: getattr(wording, name) for name in ("size", "duration", "rate", "moment", "bare", "setting")}
)
_templates.globals.update(address=address, path_of=path_of, wording=wording, version=__version__, ACTIVE=ACTIVE_STATES)
_templates.globals.update(language_name=language_name)


def render(template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(**values).encode(errors="replace"), status_code)


def render_view(
    request: Request, campaign: Campaign, template: str, status_code: int = 200, /, **values: Any
) -> HTMLResponse:
    """A view of one crawl, under its heading and beside its menu."""
    base = path_of(campaign.name)
    section = request.scope["path"].split("/")[3:4]
    here = "/".join([base, *section])
    return render(
        template,
        status_code,
        **{
            "campaign": campaign,
            "spec": campaign.crawl.spec,
            "status": values.pop("status", None) or campaign.status(),
            "base": base,
            "section": "".join(section),
            "changed": lambda **changes: address(here, **{**request.query_params, "offset": None, **changes}),
            **values,
        },
    )
