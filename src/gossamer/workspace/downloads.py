"""Every report and export as one file, which a process of its own writes."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

import gossamer
from gossamer.api.reports import opened, report_named, summaries
from gossamer.errors import UsageError, require_extra
from gossamer.reports.downloads import Download, Section, as_rows
from gossamer.reports.export.registry import exports, section_of
from gossamer.spec.problems import quoted, suggestion
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.errors import Conflict, NotFound
from gossamer.workspace.jobs import BackgroundJob

_AT_ONCE = threading.BoundedSemaphore(4)
_FIRST = ("Items", "Report", "Web archive", "Text corpus", "Link graph", "Audit", "Pages", "All URLs")


def _declared() -> Iterator[tuple[str | None, Section]]:
    """Each section after the name of its report. An export's has none."""
    for name, summary in summaries().items():
        report = report_named(name)
        if report.downloads is None and not any(option.required for option in report.options()):
            yield name, Section(name.capitalize(), summary, as_rows(name))
        yield from ((name, section) for section in report.downloads or ())
    yield from ((None, section_of(name, export)) for name, export in exports().items())


@cache
def sections() -> list[Section]:
    by_title = {title: Section(title, "", []) for title in _FIRST}
    for _, (title, about, downloads) in _declared():
        known = by_title.get(title, Section(title, "", []))
        by_title[title] = Section(title, known.about or about, [*known.downloads, *downloads])
    return list(by_title.values())


@cache
def downloads() -> dict[str, tuple[str | None, Download]]:
    return {each.file: (report, each) for report, section in _declared() for each in section.downloads}


def write_download(campaign: Campaign, file: str, scratch: Path, query: Sequence[tuple[str, str]] = ()) -> Path:
    """Write the file into an empty folder. An export that takes several files comes as a ZIP.

    The query may set its report's options, under the names that routes give them.
    """
    if file not in downloads():
        raise NotFound(f"There is no download called {quoted(file)}. {suggestion(file, list(downloads()))}")
    if extra := downloads()[file][1].extra:
        require_extra(extra, file)
    (folder := scratch / "files").mkdir()
    arguments = {"location": campaign.location, "file": file, "into": str(folder), "options": _options(file, query)}
    if not _AT_ONCE.acquire(blocking=False):
        raise Conflict("Several downloads are being prepared already. Try again when one has arrived.")
    try:
        record = BackgroundJob(scratch / "job").run("download", round=campaign.round, **arguments)
    finally:
        _AT_ONCE.release()
    record.check()
    if [path.name for path in folder.iterdir()] == [file]:
        return folder / file
    return Path(shutil.make_archive(str(scratch / file.partition(".")[0]), "zip", folder))


def _options(file: str, query: Sequence[tuple[str, str]]) -> dict[str, Any]:
    report, options = downloads()[file][0], dict[str, Any]()
    served = report_named(report).served_options() if report else {}
    for name, text in query:
        if (option := served.get(name)) and not option.parse:
            kind = Annotated[str, msgspec.Meta(max_length=option.longest)] if option.kind is str else option.kind
            try:
                value = msgspec.convert(text, kind, strict=False)
            except msgspec.ValidationError as error:
                raise UsageError(f"{name} cannot be {quoted(text)}: {error}.") from error
            options[option.name] = [*options.get(option.name, ()), value] if option.repeats else value
    return options


def make(location: str, file: str, into: str, options: dict[str, Any], round: int | None) -> None:
    name, download = downloads()[file]
    if name is None:
        crawl = gossamer.open(location, round=round)
        crawl.export(into if file.endswith(".zip") else Path(into, file), **download.options)
    else:
        with opened(name, location, round=round, **{**options, **download.options}) as report:
            report.write(download.format, str(Path(into, file)))
