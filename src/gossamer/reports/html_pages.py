"""Renders the self-contained HTML documents: no script, and nothing fetched from elsewhere."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from markupsafe import Markup

from gossamer import __version__
from gossamer.output.escaping import terminal_text
from gossamer.output.templating import templates_of
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.formats import extent_of, fix_of, summary
from gossamer.reports.audit.kinds import CHECKS, KINDS
from gossamer.reports.subject import seed_hosts, subject_of
from gossamer.store.reader import CrawlReader
from gossamer.web.urls import origin_of

CAUSES_SHOWN = 50  # of each check
PLACES_SHOWN = 25  # of each cause


def render(template: str, crawl: CrawlReader, **values: Any) -> Iterator[str]:
    environment = templates_of("gossamer.reports", finalize=_printable)
    spec, hosts = crawl.folder.spec(), seed_hosts(crawl)
    # The report of one site need not repeat its name in every cell.
    host = re.escape(hosts[0]) if len(hosts) == 1 else "(?!)"
    prefixes = re.compile(f"^https?://{host}(?=/)")
    # In running text only the seed's own origin goes, since the fault may be the other scheme.
    origin = re.escape(origin_of(spec.get_seed_urls()[0])) if len(hosts) == 1 else host
    mentions = re.compile(rf"^{host}: |{origin}(?=/[^\s,])")
    environment.filters.update(short=lambda url: prefixes.sub("", url or ""), brief=partial(mentions.sub, ""))
    common = {"subject": subject_of(crawl), "spec": spec.id, "version": __version__, "about": KINDS}
    return environment.get_template(template).generate(common | values)


def _printable(value: object) -> object:
    if value is None:
        return ""
    return terminal_text(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def audit_html(audit: Audit) -> Iterator[str]:
    shown = {"causes_shown": CAUSES_SHOWN, "places_shown": PLACES_SHOWN, "checks": CHECKS, "fix": fix_of}
    shown["subject"] = audit.source.name or subject_of(audit.analyser.reader)
    return render("audit.html", audit.analyser.reader, audit=audit, summary=summary(audit), extent=extent_of, **shown)
