"""The built-in analyses by name, and those that a spec asks for."""

from collections.abc import Callable, Sequence

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.offline.analyses import Analysed, Step, Wanted, run_analyses
from gossamer.page.analysis import Analysis
from gossamer.page.text.main_text import LANGUAGE
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.kinds import KINDS, needs_of
from gossamer.reports.duplicates.clusters import FINGERPRINT, duplicates
from gossamer.reports.text.index import open_index
from gossamer.reports.text.reading import TEXT
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader

BUILT_IN: dict[str, Analysis | Step] = {
    "audit": Step(needs_of(KINDS), lambda analyser: Audit(analyser).counts()),
    "duplicates": Step([FINGERPRINT], duplicates),
    "index": Step([TEXT], open_index),
    **{analysis.name: analysis for analysis in (*needs_of(KINDS), LANGUAGE, TEXT)},
    "fast_text": TEXT,
}


def analyse(analyser: Analyser, wanted: Sequence[Wanted] = (), *, allow_code: bool = False) -> Analysed:
    """Run these analyses; without any, the spec's; if it names none, the audit's."""
    if not wanted:
        wanted = names = analyser.reader.folder.spec().offline_analysis_config.analyses or ["audit"]
        # A spec can come from anyone, so it does not get to run code unasked.
        if not allow_code and (code := [name for name in names if ":" in name]):
            raise UsageError(f"The spec names code to run: {code[0]}. If you trust it, add --allow-code.")
    return run_analyses(analyser, wanted, BUILT_IN)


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
