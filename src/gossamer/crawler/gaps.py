"""The one account of what a crawl left out, and of whether it is complete all the same."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from gossamer.frontier.retries import may_pass
from gossamer.output.wording import counted
from gossamer.reasons import Why
from gossamer.store.fates import Fate
from gossamer.store.rows import Outcome, Revisit, Tally


class Gap(Struct, kw_only=True):
    """The URLs that a crawl lacks for one kind of reason."""

    kind: str
    count: int
    example: str | None
    remedy: str  # as the command line says it
    description: str
    missing: bool  # a further run or a higher limit could get them, so the crawl is not complete


class _Kind(NamedTuple):
    name: str
    wording: str  # follows "3 URLs"; {} is the fate's detail, here and in the remedy
    remedy: str
    missing: bool = False


_LIMITS = ("max_pages", "max_total_bytes", "max_known_urls")
_WALL = _Kind(
    "wall",
    "behind a wall ({})",
    "resume once it has lifted, or with the --cookies of a browser that got past it; --not-wall undoes a wrong verdict",
    missing=True,
)
_FAILED = _Kind("failed", "that failed in a way that may pass", "resume tries again", missing=True)
_CUT = _Kind("cut", "cut short by a stall or a disconnect", "resume tries again; a longer --timeout may help", True)
_QUEUED = _Kind("queued", "still queued", "resume continues", missing=True)
_UNREAD = _Kind("unread", "that the crawler failed on", "see critical.log; resume --retry-failed tries again", True)
_UNCHECKED = _Kind("unchecked", "outside the scope that could not be checked", "resume tries again")
_ERROR = _Kind("error", "with a definite error", "`gossamer audit DIR` lists the links to them")
_NO_LIST = _Kind(
    "sitemap", "named as a sitemap or feed that could not be read as one", "`gossamer why DIR URL` says what it gave"
)
_FILTERED = _Kind("filtered", "left out by a filter", "`gossamer why DIR URL` names the option")
_OTHER_DATA = _Kind("other_data", "requested again with other data, which was left out", "again=True keeps each")
_PASSED_OVER = _Kind("documents", "of documents that were passed over", "resume with --documents reads them")
_LISTED = "`gossamer pages DIR --all` gives each one's reason"
_ILLEGIBLE = _Kind("unreadable_document", "of documents that are scanned, locked, damaged or too costly", _LISTED)
_PARTLY_READ = _Kind("scanned_pages", "of documents with many scanned pages", _LISTED)
OF_DOCUMENTS = (_PASSED_OVER.name, _ILLEGIBLE.name, _PARTLY_READ.name)
_OF_RENDERING = {
    Why.ROUTE: _Kind("routes", "behind #/ or #!, which only a browser shows", "resume with --render auto", True),
    Why.RENDER_FAILED: _Kind("render_failed", "whose rendering failed, or lacks data", "resume tries again", True),
    Why.RENDER_TIMEOUT: _Kind(
        "render_timeout", "still loading when time ran out", "resume with a longer --timeout", True
    ),
    Why.RENDER_LIMIT: _Kind("render_limit", "whose scripts asked for too much", _LISTED, True),
    Why.MAX_SCROLLS: _Kind("max_scrolls", "that were still growing", "resume with a higher --max-scrolls", True),
    Why.NEVER_APPEARED: _Kind(
        "wait_for", "where --wait-for matched nothing", "resume with another selector, or a longer --timeout", True
    ),
    Why.POST_WITHHELD: _Kind(
        "render_post", "whose scripts may not POST with a login", "resume with --render-post", True
    ),
    Why.RENDER_DENIED: _Kind("render_denied", "rendered without a request that was denied", _LISTED),
    Why.SCREENSHOT_CUT: _Kind("screenshot", "longer than a screenshot can be", _LISTED),
    Why.NOTHING_TO_CLICK: _Kind(
        "click", "where --click matched nothing", "if that is wrong, resume with another selector"
    ),
    Why.NOT_WORTH_RENDERING: _Kind(
        "not_rendered", "like others that a browser added nothing to", "--render always runs them"
    ),
}
_BY_REVISIT = {
    Revisit.DUE: _Kind("due", "that this round has yet to ask for again", _QUEUED.remedy, missing=True),
    Revisit.FAILED: _Kind("stale", "kept as before after failing in this round", _FAILED.remedy, missing=True),
    Revisit.DEFERRED: _Kind(
        "deferred", "kept as before, beyond this round's budget", "later rounds reach them", missing=True
    ),
    Revisit.DENIED: _Kind(
        "denied", "kept as before, but now refused or filtered", "`gossamer history DIR URL` says why"
    ),
}
_BY_REASON = {
    Why.UNLINKED: _Kind("unlinked", "that nothing leads to any more", "--round N shows an earlier round"),
    **_OF_RENDERING,
    Why.WALL: _WALL,
    Why.CUT_BODY: _CUT,
    Why.BODY_TIMEOUT: _CUT,
    Why.TOO_LARGE: _Kind("max_bytes", "cut short at --max-bytes", "resume with a higher --max-bytes", missing=True),
    Why.MAX_DEPTH: _Kind("max_depth", "deeper than the limit", "resume with a higher --max-depth", missing=True),
    Why.MAX_PAGES_PER_HOST: _Kind(
        "max_pages_per_host", "beyond a host's limit", "resume with a higher --max-pages-per-host", missing=True
    ),
    Why.CRASHED: _UNREAD,
    Why.HANDLER_FAILED: _Kind(
        "handler", "whose handler failed", "critical.log has the tracebacks; mend it and scrape again", missing=True
    ),
    Why.NOT_REQUESTED: _Kind("unrequested", "that only earlier handlers asked for", "nothing; they are not needed"),
    Why.UNEXPECTED: _UNREAD,
    Why.NEEDS_LOGIN: _Kind("login", "for members only", "resume with --login, or the --cookies of a browser"),
    Why.LOGOUT: _Kind("logout", "that would log out", "under --login they are never requested"),
    Why.BESIDE_REDIRECT: _Kind("redirected_seed", "beside the path on {} that a seed moved to", "add --allow {}"),
    Why.ACTION: _Kind("action", "that would log out, edit or otherwise act", "--follow-actions requests them"),
    Why.VIEW: _Kind("view", "of other views of known pages", "see `gossamer shapes DIR`; --all-views fetches them"),
    Why.COPY: _Kind("copy", "of known pages under another spelling", "--all-views fetches them"),
    Why.ROBOTS_RULE: _Kind("robots", "forbidden by robots.txt", "on a site of your own, add --ignore-robots"),
    Why.ONLY_CHECKED: _Kind("file", "of files that were checked and not stored", "--assets stores them"),
    Why.FAULTY_BODY: _Kind(
        "faulty", "with a faulty body, read as far as it went", "`gossamer why DIR URL` names the fault"
    ),
    Why.MAX_REDIRECTS: _ERROR,
    Why.REDIRECT_LOOP: _ERROR,
    Why.DOCUMENT_CHECKED: _PASSED_OVER,
    Why.DOCUMENT_STORED: _PASSED_OVER,
    Why.DOCUMENT_SCANNED: _ILLEGIBLE,
    Why.DOCUMENT_LOCKED: _ILLEGIBLE,
    Why.DOCUMENT_DAMAGED: _ILLEGIBLE,
    Why.DOCUMENT_TOO_COSTLY: _ILLEGIBLE,
    Why.DOCUMENT_PARTLY_SCANNED: _PARTLY_READ,
}
_BY_OUTCOME: dict[str, _Kind] = {
    Outcome.QUEUED: _QUEUED,
    Outcome.HTTP_ERROR: _ERROR,
    Outcome.NETWORK_ERROR: _ERROR,
    Outcome.INVALID: _ERROR,
    Outcome.BLOCKED: _FILTERED,
    Outcome.SKIPPED: _FILTERED,
    Outcome.TRAP: _Kind("trap", "cut as traps", "see `gossamer audit DIR --kind trap`; --not-trap undoes a cut"),
    Outcome.REFUSED: _Kind("private", "at private addresses", "--allow-private fetches them"),
    Outcome.OUT_OF_SCOPE: _Kind("out_of_scope", "outside the scope", "widen --scope, or add --allow DOMAIN"),
}


def _kind_of(fate: Fate) -> _Kind | None:
    """None if nothing is left out."""
    kind = _BY_REASON.get(fate.why) if fate.why else None
    kind = kind or (_FAILED if may_pass(fate) else _BY_OUTCOME.get(fate.outcome))
    if fate.role == "list" and (kind is _ERROR or fate.why is Why.NOT_A_LISTING):
        return _NO_LIST
    if kind and fate.role == "outside":
        return _UNCHECKED if kind.missing else None if fate.outcome == Outcome.FETCHED else kind
    return kind if kind and (kind.missing or fate.role != "guess") else None


def gaps_of(tally: Tally, stop_reason: str | None, unfinished: str | None) -> list[Gap]:
    """Those that make it incomplete come first. `unfinished` says why the counts themselves may lack something."""
    shares: dict[_Kind, list[tuple[str, int, str]]] = {}
    for name, share in sorted(tally.fates.items()):
        if share.count and (kind := _kind_of(fate := Fate.named(name))):
            shares.setdefault(kind, []).append((fate.detail, share.count, share.example))
    for state, kind in _BY_REVISIT.items():
        if known := tally.revisits.get(state):
            shares[kind] = [("", known.count, known.example)]
    if tally.scraped and (repeated := tally.scraped.other_data).count:
        shares[_OTHER_DATA] = [("", repeated.count, repeated.example)]
    gaps = [_gap(kind, parts, stop_reason) for kind, parts in shares.items()]
    gaps += _uncounted(tally, None if any(gap.missing for gap in gaps) else unfinished)
    for gap in gaps if tally.scraped else ():
        gap.remedy = _LISTED if gap.kind == _ERROR.name else gap.remedy.replace("resume", "scrape")
    return sorted(gaps, key=lambda gap: (not gap.missing, gap.kind != "wall", -gap.count))


def _gap(kind: _Kind, parts: list[tuple[str, int, str]], stop_reason: str | None) -> Gap:
    count, (detail, _, example) = sum(part[1] for part in parts), max(parts, key=lambda part: part[1])
    remedy = kind.remedy.format(detail)
    if remedy == _QUEUED.remedy and stop_reason in _LIMITS:
        remedy = f"resume with a higher --{stop_reason.replace('_', '-')}"
    elif remedy == _QUEUED.remedy and stop_reason == "end_date":
        remedy = "resume with --ignore-dates"
    description = f"{counted(count, 'URL')} {kind.wording.format(detail)}"
    return Gap(
        kind=kind.name, count=count, example=example or None, remedy=remedy, description=description,
        missing=kind.missing,
    )  # fmt: skip


def _uncounted(tally: Tally, unfinished: str | None) -> Iterator[Gap]:
    if unfinished:
        yield Gap(kind="unfinished", count=1, example=None, remedy="resume", description=unfinished, missing=True)
    if shells := tally.empty_shells:
        # Most sites have a search page or two like that. Where it is the rule, the site itself was not seen.
        yield Gap(
            kind="unrendered",
            count=shells,
            example=tally.a_shell,
            remedy="--render auto would run them",
            description=f"{counted(shells, 'page')} that had no content without scripts",
            missing=2 * shells > tally.pages,
        )
