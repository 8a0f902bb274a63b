"""What takes the padlock away: files loaded without TLS, and certificates near their end."""

from collections.abc import Iterator
from datetime import UTC, datetime

from gossamer.output.wording import counted
from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.page import Page
from gossamer.page.places import written_urls
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.flaws import MAX_FLAWS, Flaw, finder, flaw_at
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.link_check import NEEDS, LinkCheck
from gossamer.reports.audit.queries import stylesheets
from gossamer.store.certificates import stored_certificates
from gossamer.web.markup import base_url, is_inert
from gossamer.web.resolver import resolve_all
from gossamer.web.urls import origin_of

_DAY = 24 * 3600
_UNSEEN = Gap("unseen_certificates", "when the certificate ends at {count} of the sites, which the crawl did not note")


def insecure_parts(page: Page) -> list[Flaw]:
    if not page.url.startswith("https:"):
        return []
    document = page.document
    policies = [meta.attr("content") or "" for meta in document.select("meta[http-equiv=content-security-policy i]")]
    if "upgrade-insecure-requests" in " ".join([page.headers.get("content-security-policy", ""), *policies]).lower():
        return []
    named = written_urls(document)
    loaded = [(each, raw) for each, raw, asset in named if each.tag.endswith("frame") or (asset and each.tag != "meta")]
    loaded += [(form, form.attr("action") or "") for form in document.select("form[action]") if not is_inert(form)]
    urls = resolve_all([raw for _, raw in loaded], base_url(document, page.url), document.encoding or "utf-8").targets
    flaws = []
    for element, raw in loaded:
        if (url := urls.get(raw.partition("#")[0], "")).startswith("http:"):
            detail = f"<{element.tag}> {'is sent' if element.tag == 'form' else 'loads'} without TLS on an https page"
            flaws.append(flaw_at(element, "mixed_content", detail, f"without TLS: {url}", url))
    return flaws[:MAX_FLAWS]


def mixed_content(run: CheckRun) -> Iterator[Finding]:
    yield from finder(INSECURE_PARTS)(run)
    for sheet, urls in stylesheets(run.analyser.reader):
        for url in urls if sheet.row.url.startswith("https:") else ():
            if url.startswith("http:"):
                detail = "an https stylesheet or script loads it without TLS"
                yield Finding("mixed_content", sheet.row.url, detail, f"without TLS: {url}", url=url)


def expiring_certificates(run: CheckRun) -> Iterator[Finding]:
    """Of the sites that have pages, and counted from when the crawl saw them."""
    crawl, scratch = run.analyser.reader, run.scratch
    for _, url, _ in run.analyser.results(INSECURE_PARTS):
        if url.startswith("https:"):
            scratch.add("secure", origin_of(url))
    for origin, certificate in (pair for shard in crawl.shards for pair in stored_certificates(shard)):
        days = (certificate.expires_at - certificate.seen_at) / _DAY
        is_ours = scratch.get("secure", origin) is not None and scratch.add("seen", origin)
        if is_ours and days < run.settings.min_certificate_days:
            date = datetime.fromtimestamp(certificate.expires_at, UTC).date()
            when = f"ends on {date}, {counted(round(days), 'day')} after the crawl" if days > 0 else f"ended on {date}"
            detail = f"the certificate {when}"
            yield Finding("certificate_expiring", None, detail, f"{origin}: {detail}", url=f"{origin}/")
    for origin, _ in scratch.items("secure"):
        if scratch.get("seen", origin) is None:
            run.leave_out(origin, _UNSEEN)


INSECURE_PARTS = Analysis("insecure_parts", insecure_parts, result=list[Flaw])
KIND = Kind("security", "Mixed content; certificates near their end, or incomplete", 17)
_NEEDS = (INSECURE_PARTS, FACTS)
CHECKS = [
    Check("certificate_expiring", KIND, "warning", "Renew the certificate.", expiring_certificates, _NEEDS),
    Check(
        "missing_intermediate_certificate", KIND, "warning",
        "Have the server send its full chain: browsers cope without it, but other programs do not.", LinkCheck, NEEDS,
    ),
    Check("mixed_content", KIND, "warning", "Use https, or browsers may block it.", mixed_content, _NEEDS),
]  # fmt: skip
