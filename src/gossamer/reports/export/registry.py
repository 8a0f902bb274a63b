"""Writes a crawl out for other tools. The target's name chooses the format."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from gossamer.crawler.run.place import Place
from gossamer.errors import UsageError, require_extra
from gossamer.offline.analyser import Analyser, Progress
from gossamer.reports.base import crawl_gaps
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export import formats
from gossamer.reports.export.base import Export, Exported, is_url
from gossamer.store.database import storage_errors
from gossamer.store.reader import CrawlReader


@cache
def exports() -> dict[str, Export]:
    names = [module.name for module in iter_modules(formats.__path__)]
    declared: dict[str, Export] = {name: import_module(f"{formats.__name__}.{name}").EXPORT for name in names}
    return {name: replace(each, example=each.example or f"x{each.suffixes[0]}") for name, each in declared.items()}


def section_of(name: str, declared: Export) -> Section:
    title, about, downloads = declared.section or Section(
        name.capitalize(), f"Holds {declared.about}.", [Download(f"{name}{declared.suffixes[0]}", name.upper())]
    )
    return Section(title, about, [download._replace(extra=declared.extra) for download in downloads])


def export(
    place: Place,
    target: str,
    *,
    external: bool = False,
    mirror: bool = False,
    screenshots: bool = False,
    progress: Progress | None = None,
) -> Exported:
    """With `external`, a table of links also has those that leave the scope."""
    if mirror and screenshots:
        raise UsageError("--mirror and --screenshots each write a folder of their own. Export them one at a time.")
    chosen = exports()["mirror" if mirror else "screenshots"] if mirror or screenshots else _format_of(target)
    if external and not chosen.links:
        raise UsageError("--external adds to the table of links, which only Parquet and SQL exports have. Drop it.")
    if chosen.extra:
        require_extra(chosen.extra, "This export")
    folder = place.whole_folder() if chosen.whole_archive else place.folder
    if not is_url(target) and Path(target).resolve().is_relative_to(folder.shard_path(0).parent.resolve()):
        raise UsageError(f"{target} lies among the crawl's own files. Name a place outside its shards folder.")
    with storage_errors(folder.path), CrawlReader(folder) as reader, Analyser(reader, progress=progress) as analyser:
        exported = chosen.write(analyser, target, **({"external": external} if chosen.links else {}))
        exported.notes.extend(map(str, filter(None, [analyser.unreadable()])))
        exported.notes.extend(crawl_gaps(reader, "export"))
    return exported


def _format_of(target: str) -> Export:
    """The one with the longest suffix that fits, else the one that recognises the target."""
    known = exports().values()
    by_suffix = {suffix: each for each in known for suffix in each.suffixes if target.lower().endswith(suffix)}
    if by_suffix and not is_url(target):
        return by_suffix[max(by_suffix, key=len)]
    if target and (chosen := next((each for each in known if each.recognises(target)), None)):
        return chosen
    fault = f"Cannot tell what to export as {target}" if target else "The export has no target"
    raise UsageError(f"{fault}. Name {', '.join(each.example for each in known)} or a SQL URL.")
