"""Writes docs/reports.md from the declared reports and exports."""

from gossamer.api.reports import listings, report_named, summaries
from gossamer.reports.export.registry import exports
from gossamer.workspace.downloads import downloads

PAGE = "reports.md"
TEXT = """\
# Reports and exports

<!-- Made from src/gossamer/reports/catalogue and export/formats by tests/release/regenerate.py. Edit those. -->

Each report is a [command](commands.md), where its options are listed, and a method of [`Crawl`](python.md). A table
shows the columns in bold, or all if none is. Options can add columns.

| report | gives | columns | downloads |
|---|---|---|---|
{reports}

## Routes

These are under `/api/crawls/{{name}}` in the [HTTP service](http.md), and take `offset` and `limit`. One that needs an
analysis has it run in the background, and takes `wait`.

| route | parameters | needs |
|---|---|---|
{routes}

## Exports

The target of [`export`](commands.md#export) chooses the format.

| target | holds | suffixes | extra |
|---|---|---|---|
{exports}
"""


def report_reference():
    return TEXT.format(
        reports=_lines(_report(name, summary) for name, summary in summaries().items()),
        routes=_lines(_route(route, listing) for route, listing in sorted(listings().items())),
        exports=_lines(
            (f"`{each.example}`", each.about, _code(each.suffixes), each.extra or "") for each in exports().values()
        ),
    )


def _report(name, summary):
    report = report_named(name)
    columns = ", ".join(f"**{column}**" if column in report.table else column for column in report.columns)
    files = [file for file, (owner, _) in downloads().items() if owner == name]
    return f"[{name}](commands.md#{name})", summary, columns, _code(files)


def _route(route, listing):
    needs = [getattr(need, "name", need) for need in listing.needs]
    return f"`/{route}`", _code(listing.served_options()), _code(needs)


def _code(names):
    return ", ".join(f"`{name}`" for name in names)


def _lines(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
