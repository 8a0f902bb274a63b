"""Renders the self-contained HTML documents: no script, and nothing fetched from elsewhere."""

import re
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from gossamer import __version__
from gossamer.output.escaping import terminal_text
from gossamer.output.templating import templates_of
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.formats import extent_of, summary
from gossamer.reports.audit.kinds import KINDS
from gossamer.store.reader import CrawlReader
from gossamer.web.urls import host_of

CAUSES_SHOWN = 100  # of each kind
PLACES_SHOWN = 25  # of each cause


def render(template: str, crawl: CrawlReader, **values: Any) -> Iterator[str]:
    environment = templates_of("gossamer.reports", finalize=_printable)
    spec = crawl.folder.spec()
    hosts = list(dict.fromkeys(map(host_of, spec.get_seed_urls())))
    # The report of one site need not repeat its name in every cell.
    prefixes = re.compile(f"^https?://{re.escape(hosts[0])}(?=/)" if len(hosts) == 1 else "^$")
    environment.filters.update(short=lambda url: prefixes.sub("", url or ""))
    subject = f"{hosts[0]} and {len(hosts) - 1:,} more" if len(hosts) > 2 else " and ".join(hosts)
    common = {"subject": subject or crawl.folder.path.name, "spec": spec.id, "version": __version__, "about": KINDS}
    return environment.get_template(template).generate(**common, **values)


def _printable(value: object) -> object:
    if value is None:
        return ""
    return terminal_text(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def audit_html(audit: Audit) -> Iterator[str]:
    shown = {"causes_shown": CAUSES_SHOWN, "places_shown": PLACES_SHOWN}
    return render("audit.html", audit.analyser.reader, audit=audit, summary=summary(audit), extent=extent_of, **shown)
