"""Analyses by name: the built-in ones, those that packages install, and users' own functions."""

import hashlib
import inspect
import os
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.offline.segments import Analysis, PageFunction
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader

ENTRY_POINTS = "gossamer.analyses"
BUILT_IN = {
    "references": "gossamer.reports.page_analyses:REFERENCES",
    "anchors": "gossamer.reports.page_analyses:ANCHORS",
    "facts": "gossamer.reports.page_analyses:FACTS",
    "validity": "gossamer.reports.page_analyses:VALIDITY",
    "fingerprint": "gossamer.reports.page_analyses:FINGERPRINT",
    "spam": "gossamer.reports.page_analyses:SPAM",
    "language": "gossamer.reports.page_analyses:LANGUAGE",
    "text": "gossamer.reports.text.texts:TEXT",
    "fast_text": "gossamer.reports.text.texts:FAST_TEXT",
}
# Steps over the whole crawl, each with the analyses that it reads.
WHOLE_CRAWL = {
    "audit": ("references", "anchors", "facts", "validity", "fingerprint", "spam"),
    "duplicates": ("fingerprint",),
    "index": (),
}
DEFAULT = ("audit",)

Wanted = str | PageFunction | Analysis


@dataclass(frozen=True)
class Analysed:
    """What a run did. Iterate for the results, a row for each page and analysis."""

    names: list[str]
    pages: int
    pages_read: int  # the others had their results already
    failures: dict[str, list[tuple[str, str]]]  # for each analysis that raised, the URLs and errors
    own: list[Analysis] = field(repr=False)  # those that are not built in
    _chosen: list[Analysis] = field(repr=False)
    _offline: Analyser = field(repr=False)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """A row has `url`, then the keys of a dict that the function returned, or else `value`. None gives no row."""
        listed = self.own or self._chosen
        for analysis in listed:
            named = {"analysis": analysis.name} if len(listed) > 1 else {}
            for _, url, value in self._offline.results(analysis):
                if value is not None:
                    plain = msgspec.to_builtins(value, str_keys=True)
                    yield {"url": url, **named} | (plain if isinstance(plain, dict) else {"value": plain})

    def values(self) -> Iterator[Any]:
        """Just what the functions returned, for `sum` or `functools.reduce`."""
        results = (result for analysis in self.own or self._chosen for result in self._offline.results(analysis))
        return (result.value for result in results if result.value is not None)


def analyse(analyser: Analyser, wanted: Sequence[Wanted] = (), *, allow_code: bool = False) -> Analysed:
    """Run these analyses; without any, the spec's; if it names none, the audit's."""
    if not wanted:
        wanted = analyser.reader.folder.spec().offline_analysis_config.analyses or DEFAULT
        # A spec can come from anyone, so it does not get to run code unasked.
        if not allow_code and (code := [name for name in wanted if isinstance(name, str) and ":" in name]):
            raise UsageError(f"The spec names code to run: {code[0]}. If you trust it, add --allow-code.")
    steps = [each for each in wanted if isinstance(each, str) and each in WHOLE_CRAWL]
    chosen = [resolve(each) for each in wanted if each not in steps]
    analyses = [*chosen, *(resolve(name) for step in steps for name in WHOLE_CRAWL[step])]
    for analysis in analyses:
        analyser.forget_failures(analysis)
    pages_read = analyser.update(*analyses)
    for step in steps:
        _run_step(analyser, step)
    built_in = {resolve(each).name for each in wanted if isinstance(each, str) and each in BUILT_IN}
    return Analysed(
        [*(analysis.name for analysis in chosen), *steps],
        analyser.reader.tally().pages,
        pages_read,
        {analysis.name: failed for analysis in analyses if (failed := analyser.failures(analysis))},
        [analysis for analysis in chosen if analysis.name not in built_in],
        chosen,
        analyser,
    )


def _run_step(analyser: Analyser, step: str) -> None:
    if step == "audit":
        from gossamer.reports.audit.audit import Audit

        Audit(analyser).counts()
    elif step == "duplicates":
        from gossamer.reports.duplicates.clusters import duplicates

        duplicates(analyser)
    else:
        from gossamer.reports.text.index import update_index

        update_index(analyser)


def resolve(wanted: Wanted) -> Analysis:
    if isinstance(wanted, Analysis):
        return wanted
    if not isinstance(wanted, str):
        return _own(wanted)
    if wanted in BUILT_IN:
        module, _, name = BUILT_IN[wanted].partition(":")
        analysis: Analysis = getattr(import_module(module), name)
        return analysis
    if ":" in wanted:
        return _own(load_function(wanted), wanted)
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=wanted):
        return _own(entry.load(), wanted)
    names = ", ".join([*WHOLE_CRAWL, *BUILT_IN, *sorted(entry_points(group=ENTRY_POINTS).names)])
    raise UsageError(f"There is no analysis called {wanted!r}. Name your own as FILE.py:FUNCTION, or one of: {names}.")


def load_function(reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise UsageError(f"{source} does not exist. Name an analysis as FILE.py:FUNCTION or MODULE:FUNCTION.")
    # As when Python runs a script, its neighbours can be imported.
    if (folder := str(Path(source).resolve().parent) if is_file else os.getcwd()) not in sys.path:
        sys.path.append(folder)
    try:
        names = runpy.run_path(source, run_name="gossamer_analysis") if is_file else vars(import_module(source))
    except (Exception, SystemExit) as error:
        raise UsageError(f"Cannot load {source}: {type(error).__name__}: {error}") from error
    if name not in names:
        raise UsageError(f"{source} has no function called {name!r}.")
    return names[name]


def _own(function: Any, name: str | None = None) -> Analysis:
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise UsageError(f"{name or function!r} is not an analysis: give a plain function that takes a page.")
    inner = function.func if isinstance(function, partial) else function
    try:
        with suppress(ValueError):  # raised for a function that does not tell its signature
            inspect.signature(function).bind(None)
    except TypeError as error:
        raise UsageError(f"{name or inner!r} must take one argument, the page: {error}.") from error
    label = getattr(inner, "__qualname__", type(inner).__qualname__)
    if code := getattr(inner, "__code__", None):
        label += f"-{code.co_firstlineno}" if "<lambda>" in label else ""
    return Analysis(name or f"{getattr(inner, '__module__', '')}:{label}", function, _version(function, inner))


def _version(function: Callable[..., Any], inner: Any) -> str:
    """A digest of the function, what it has captured and the file it stands in: edit any, and it runs again."""
    import cloudpickle

    digest = hashlib.sha1()
    with suppress(TypeError, OSError):
        digest.update(Path(inspect.getfile(inner if inspect.isroutine(inner) else type(inner))).read_bytes())
    try:
        digest.update(cloudpickle.dumps(function))
    except Exception:  # it holds live state, so no stored result can be trusted
        digest.update(os.urandom(16))
    return digest.hexdigest()


def after_crawl(
    folder: CrawlFolder, names: Sequence[str], trusted: Sequence[str], notify: Callable[[str], None]
) -> None:
    """Run a spec's analyses as its crawl ends. Their trouble is told, and does not fail the crawl."""
    trusted = [trusted] if isinstance(trusted, str) else trusted
    for name in (unasked := [name for name in names if ":" in name and name not in trusted]):
        notify(
            f"The spec names code, which was not run: {name}. "
            f"If you trust it: gossamer analyse --allow-code {folder.path}"
        )
    if wanted := [name for name in names if name not in unasked]:
        notify(f"Running the spec's analyses: {', '.join(wanted)}.")
        try:
            with CrawlReader(folder) as reader, Analyser(reader) as analyser:
                for name, failed in analyse(analyser, wanted).failures.items():
                    notify(f"{name} failed on {len(failed):,} pages, such as {failed[0][0]}: {failed[0][1]}")
        except UsageError as error:
            notify(f"The analyses were not run. {error}")
