"""The audit as a workbook to hand over: a summary, and a sheet for each kind that has findings."""

from gossamer.errors import UsageError
from gossamer.output.file_names import file_named, is_gzip
from gossamer.output.workbook import Sheet, workbook
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.findings import SEVERITIES
from gossamer.reports.audit.formats import fix_of, summary
from gossamer.reports.audit.kinds import CHECKS
from gossamer.reports.subject import subject_of

_WIDTHS = {"severity": 11, "check": 24, "page": 50, "line": 8, "column": 10, "url": 50, "text": 30, "detail": 55}
_WIDTHS |= {"fix": 55, "suggestion": 40, "cause": 60}


def write_spreadsheet(audit: Audit, output: str | None) -> None:
    if not (path := file_named(output)) or is_gzip(path):
        raise UsageError("A workbook needs a file of its own, and is compressed already. Add -o audit.xlsx.")
    with workbook(path) as book:
        _summarise(audit, book.sheet("Summary", [11, 32, 11, 11, 70, 70]))
        for kind in audit.counts():
            book.table(kind, _WIDTHS, audit.rows(kind))


def _summarise(audit: Audit, sheet: Sheet) -> None:
    sheet.add([f"Audit of {audit.source.name or subject_of(audit.analyser.reader)}"], "title")
    sheet.add([summary(audit)])
    if repairs := audit.repairs():
        _begin(sheet, "Repair these first", "severity", "check", "places", "pages", "cause", "fix")
    for group in repairs:
        row = group.example
        sheet.add([row["severity"], row["check"], group.places, group.pages, group.cause, fix_of(group)], "wrapped")
    if repairs:
        _begin(sheet, "All findings", "severity", "check", "places", "causes", "sheet", "fix")
    totals = audit.by_check()
    for check in sorted(map(CHECKS.__getitem__, totals), key=lambda check: SEVERITIES.index(check.severity)):
        sheet.add([check.severity, check.name, *totals[check.name], check.kind.name, check.fix], "wrapped")
    _begin(sheet, "Not checked")
    for gap in audit.not_checked() or ["Nothing was left unchecked."]:
        sheet.add([gap])


def _begin(sheet: Sheet, heading: str, *columns: str) -> None:
    sheet.add()
    sheet.add([heading], "heading")
    if columns:
        sheet.add(columns, "header")
