"""Templates to responses. Everything is escaped unless it is marked as our own markup."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import Depends, Request
from markupsafe import Markup
from starlette.responses import HTMLResponse

from gossamer import __version__
from gossamer.cockpit import advice, marking, wording
from gossamer.cockpit.parameters import Named
from gossamer.cockpit.plain_words import in_plain_words
from gossamer.output.rows import flattened
from gossamer.output.templating import templates_of
from gossamer.output.window import Window
from gossamer.spec.types import pattern_in_words
from gossamer.workspace.campaign import ACTIVE_STATES
from gossamer.workspace.credentials import TOKEN_PREFIX
from gossamer.workspace.reading import language_name, listing
from gossamer.workspace.remedies import higher_limits

ROWS = 50
HOSTS_OFFERED = 200  # in a filter
MOST_DOWNLOADED = 200_000  # rows of a list, which are all in memory at once


def address(path: str, /, **query: Any) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return f"{path}?{given}" if given else path


def path_of(name: str) -> str:
    return f"/crawls/{quote(name, safe='')}"


def _time(timestamp: str | float, as_: str = "moment") -> Markup:
    """In UTC, until times.js has put it in the browser's zone."""
    when = datetime.fromisoformat(timestamp) if isinstance(timestamp, str) else datetime.fromtimestamp(timestamp, UTC)
    text = wording.moment(timestamp) if as_ == "moment" else wording.moment(timestamp).partition(",")[0]
    return Markup('<time datetime="{}" data-as="{}">{}</time>').format(when.isoformat(timespec="seconds"), as_, text)


_templates = templates_of("gossamer.cockpit", finalize=lambda value: "" if value is None else value)
_templates.filters.update(percent="{:.0%}".format, flattened=flattened, pattern_in_words=pattern_in_words)
_templates.filters.update({name: getattr(wording, name) for name in ("size", "duration", "rate", "bare")})
_templates.filters.update(plain=in_plain_words, moment=_time, day=partial(_time, as_="day"))
_templates.globals.update(TOKEN_PREFIX=TOKEN_PREFIX)
_templates.filters.update(at_spans=marking.at_spans, naming=marking.naming, as_phrase=marking.as_phrase)
_templates.globals.update(address=address, path_of=path_of, wording=wording, version=__version__, ACTIVE=ACTIVE_STATES)
_templates.globals.update(language_name=language_name, MOST_DOWNLOADED=MOST_DOWNLOADED)
_templates.filters.update(since=wording.since, until=wording.until)
_templates.globals.update(advice=advice, higher_limits=higher_limits, now=time.time)


def render(template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(**values).encode(errors="replace"), status_code)


@dataclass
class CrawlView:
    """A view of one crawl, under its heading and beside its menu."""

    request: Request
    campaign: Named

    def listing(self, route: str, offset: int, limit: int = ROWS, **options: Any) -> Window:
        return listing(self.campaign, route, offset, limit, **options)

    def render(self, template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
        base, section = path_of(self.campaign.name), self.request.scope["path"].split("/")[3:4]
        here, query = "/".join([base, *section]), {**self.request.query_params, "offset": None}
        values.update(campaign=self.campaign, spec=self.campaign.crawl.spec, base=base, section="".join(section))
        values["status"] = values.get("status") or self.campaign.status()
        values["is_steered"] = self.campaign.is_steered(values["status"])
        return render(template, status_code, changed=lambda **changes: address(here, **query | changes), **values)


View = Annotated[CrawlView, Depends()]
