"""The audit for a terminal, and for a CI server."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from textwrap import wrap
from typing import Any

from gossamer.output.escaping import clip, terminal_text, xml_text
from gossamer.output.wording import counted
from gossamer.reports.audit.audit import Audit, Group
from gossamer.reports.audit.check import Check
from gossamer.reports.audit.kinds import CHECKS

_PLACES_IN_JUNIT = 100  # for each cause


def place_of(row: Mapping[str, Any]) -> str:
    """Such as: https://example.org/a line 12 "Read more"."""
    place = row["page"] or row["url"]
    if row["line"]:
        place += f" line {row['line']}"
    return f'{place} "{clip(row["text"], 50)}"' if row["text"] else str(place)


def extent_of(group: Group) -> str:
    parts = (
        [counted(group.targets, "URL")] if group.targets > 1 and group.example["url"] != group.example["page"] else []
    )
    return ", ".join([*parts, counted(group.pages, "page")] if group.pages else parts)


def fix_of(group: Group) -> str:
    """A suggestion holds for one URL only."""
    return str(group.example["fix"] if group.targets == 1 else CHECKS[group.example["check"]].fix)


def table_lines(audit: Audit, top: int | None) -> Iterator[tuple[str, str]]:
    """Lines, each with its role: heading, cause or aside. At most `top` causes of each kind are listed."""
    by_check = audit.by_check()
    for kind, places in audit.counts().items():
        causes, checks = audit.cause_count(kind), [name for name in by_check if CHECKS[name].kind.name == kind]
        yield "heading", f"{kind}: {counted(places, 'place')}, {counted(causes, 'cause')}"
        groups = audit.groups(kind) if top is None else audit.repairs(max(top, len(checks)), checks)
        for name in checks:
            yield from _check_lines(CHECKS[name], by_check[name][0])
            yield from (line for group in groups if group.example["check"] == name for line in cause_lines(group))
        if causes > len(groups):
            yield "aside", f"{'':10}… and {causes - len(groups):,} more: --kind {kind} lists them all"
        yield "aside", ""
    yield "heading", summary(audit)
    gaps = audit.not_checked()
    yield "heading", "Not checked:" if gaps else "Nothing was left unchecked."
    yield from (("cause", terminal_text(f"  - {gap}")) for gap in gaps)


def _check_lines(check: Check, places: int) -> Iterator[tuple[str, str]]:
    name = f"{check.name} ({places:,}), " if check.name != check.kind.name else ""
    yield from (
        ("aside", line) for line in wrap(f"  {name}{check.severity}: {check.fix}", 80, subsequent_indent="    ")
    )


def cause_lines(group: Group) -> Iterator[tuple[str, str]]:
    extent = f"  ({extent_of(group)})" if group.places > 1 and extent_of(group) else ""
    yield "cause", terminal_text(f"{group.places:>8,}  {clip(group.cause, 300)}{extent}")
    if example := _example(group):
        yield "aside", terminal_text(f"{'':10}{example}")
    if group.targets == 1 and (meant := group.example["suggestion"]):
        yield "cause", terminal_text(f"{'':10}probably meant: {clip(meant, 200)}")


def _example(group: Group) -> str:
    """The group's first place, and its target if the cause does not name it."""
    row = group.example
    parts = [f"{'first at' if group.places > 1 else 'at'} {place_of(row)}"] if row["page"] else []
    if row["url"] != row["page"] and row["url"] not in group.cause:
        parts.append(f"→ {clip(row['url'], 200)}")
    return " ".join(parts)


def summary(audit: Audit) -> str:
    total, pages = sum(audit.counts().values()), audit.analyser.reader.tally().pages
    noun = "new finding" if audit.has_baseline else "finding"
    known = f" The baseline accounts for {audit.known:,}." if audit.has_baseline else ""
    ignored = f" Ignore rules hide {audit.ignored:,}." if audit.ignored else ""
    return f"{counted(total, noun) if total else f'No {noun}s'} in {counted(pages, 'page')}.{known}{ignored}"


def junit_lines(audit: Audit, failing: Collection[str]) -> Iterator[str]:
    """A suite for each kind and a case for each cause. If only some checks fail, the others' cases are skipped."""
    causes, failing = {kind: audit.cause_count(kind) for kind in audit.kinds}, failing or audit.checks
    failures = Counter[str]()
    for check, (_, count) in audit.by_check().items():
        failures[CHECKS[check].kind.name] += count * (check in failing)
    tests = sum(max(count, 1) for count in causes.values())
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<testsuites name="gossamer audit" tests="{tests}" failures="{sum(failures.values())}" errors="0">'
    for kind, count in causes.items():
        totals = f'tests="{max(count, 1)}" failures="{failures[kind]}" errors="0" skipped="{count - failures[kind]}"'
        yield f'  <testsuite name="{kind}" {totals}>'
        for group in audit.groups(kind):
            yield from _junit_case(audit, group, "failure" if group.example["check"] in failing else "skipped")
        if not count:
            yield f'    <testcase classname="{kind}" name="no findings"/>'
        if kind == audit.kinds[-1] and (gaps := audit.not_checked()):
            account = "\n".join(f"Not checked: {gap}" for gap in gaps)
            yield f"    <system-out>{xml_text(account)}</system-out>"
        yield "  </testsuite>"
    yield "</testsuites>"


def _junit_case(audit: Audit, group: Group, verdict: str) -> Iterator[str]:
    yield f'    <testcase classname="{group.kind}" name="{xml_text(terminal_text(group.cause))}">'
    yield f'      <{verdict} message="{counted(group.places, "place")}">'
    for row in audit.rows(group.kind, group.cause, limit=_PLACES_IN_JUNIT):
        target = "" if row["url"] == row["page"] else f"{row['url']}: "
        yield xml_text(terminal_text(f"{place_of(row)}: {target}{row['detail']}"))
    if group.places > _PLACES_IN_JUNIT:
        yield f"and {group.places - _PLACES_IN_JUNIT:,} more"
    yield f"      </{verdict}>"
    yield "    </testcase>"
