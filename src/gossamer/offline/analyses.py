"""Analyses by name: the built-in ones, those that packages install, and users' own functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.offline.batches import Yielded
from gossamer.offline.user_functions import as_analysis, load_function
from gossamer.page.analysis import Analysis, PageFunction

ENTRY_POINTS = "gossamer.analyses"
Wanted = str | PageFunction | Analysis


class Step(NamedTuple):
    """Work on the whole crawl, and the analyses that it reads."""

    needs: Sequence[Analysis]
    run: Callable[[Analyser], object]


@dataclass(frozen=True)
class Analysed:
    """What a run did. Iterate for the results, a row for each that an analysis returned or yielded."""

    names: list[str]
    pages: int
    pages_read: int  # the others had their results already
    failures: dict[str, list[tuple[str, str]]]  # for each analysis that raised, the URLs and errors
    own: list[Analysis] = field(repr=False)  # those that are not built in
    _chosen: list[Analysis] = field(repr=False)
    _analyser: Analyser = field(repr=False)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """A row has `url`, then the keys of a dict that the function returned, or else `value`. None gives no row."""
        listed = self.own or self._chosen
        for analysis in listed:
            named = {"analysis": analysis.name} if len(listed) > 1 else {}
            for url, value in self._results(analysis):
                plain = msgspec.to_builtins(value, str_keys=True)
                yield {"url": url, **named} | (plain if isinstance(plain, dict) else {"value": plain})

    def values(self) -> Iterator[Any]:
        """Just what the functions returned, for `sum` or `functools.reduce`."""
        return (value for analysis in self.own or self._chosen for _, value in self._results(analysis))

    def _results(self, analysis: Analysis) -> Iterator[tuple[str, Any]]:
        for _, url, result in self._analyser.results(analysis):
            values = result if isinstance(result, Yielded) else [result]
            yield from ((url, value) for value in values if value is not None)


def run_analyses(analyser: Analyser, wanted: Sequence[Wanted], built_in: Mapping[str, Analysis | Step]) -> Analysed:
    found = [resolve(each, built_in) for each in wanted]
    steps = {str(name): step for name, step in zip(wanted, found, strict=True) if isinstance(step, Step)}
    chosen = [analysis for analysis in found if isinstance(analysis, Analysis)]
    analyses = [*chosen, *(analysis for step in steps.values() for analysis in step.needs)]
    pages_read = analyser.update(*analyses)
    for step in steps.values():
        step.run(analyser)
    return Analysed(
        [*(analysis.name for analysis in chosen), *steps],
        analyser.reader.tally().pages,
        pages_read,
        {analysis.name: failed for analysis in analyses if (failed := analyser.failures(analysis))},
        [analysis for analysis in chosen if analysis not in built_in.values()],
        chosen,
        analyser,
    )


def resolve(wanted: Wanted, built_in: Mapping[str, Analysis | Step]) -> Analysis | Step:
    if isinstance(wanted, Analysis):
        return wanted
    if not isinstance(wanted, str):
        return as_analysis(wanted)
    if wanted in built_in:
        return built_in[wanted]
    if ":" in wanted:
        return as_analysis(load_function(wanted), wanted)
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=wanted):
        return as_analysis(entry.load(), wanted)
    names = ", ".join([*built_in, *sorted(entry_points(group=ENTRY_POINTS).names)])
    raise UsageError(f"There is no analysis called {wanted!r}. Name your own as FILE.py:FUNCTION, or one of: {names}.")
