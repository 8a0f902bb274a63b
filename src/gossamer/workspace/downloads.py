"""Every report and export as one file, which a process of its own writes."""

import shutil
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import gossamer
from gossamer.api.reports import opened, report_named, summaries
from gossamer.errors import require_extra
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


def write_download(campaign: Campaign, file: str, scratch: Path) -> Path:
    """Write the file into an empty folder. An export that takes several files comes as a ZIP."""
    if file not in downloads():
        raise NotFound(f"There is no download called {quoted(file)}. {suggestion(file, list(downloads()))}")
    if extra := downloads()[file][1].extra:
        require_extra(extra, file)
    (folder := scratch / "files").mkdir()
    if not _AT_ONCE.acquire(blocking=False):
        raise Conflict("Several downloads are being prepared already. Try again when one has arrived.")
    try:
        record = BackgroundJob(scratch / "job").run("download", location=campaign.location, file=file, into=str(folder))
    finally:
        _AT_ONCE.release()
    record.check()
    if [path.name for path in folder.iterdir()] == [file]:
        return folder / file
    return Path(shutil.make_archive(str(scratch / file.partition(".")[0]), "zip", folder))


def make(location: str, file: str, into: str) -> None:
    name, download = downloads()[file]
    if name is None:
        gossamer.open(location).export(into if file.endswith(".zip") else Path(into, file), **download.options)
    else:
        with opened(name, location, **download.options) as report:
            report.write(download.format, str(Path(into, file)))
