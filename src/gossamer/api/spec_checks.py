"""What is wrong with a spec that reads well: faults that no crawl could run with, and what may not be meant."""

import time
from collections.abc import Iterator

from gossamer.errors import UsageError
from gossamer.page.applications import KINDS
from gossamer.sources.catalogue import source_doubts, source_faults
from gossamer.spec.model import CrawlSpec
from gossamer.spec.moments import in_words
from gossamer.spec.problems import Doubt, InvalidSpec, Problem, quoted, suggestion
from gossamer.spec.versions import reidentified

_ANALYSES = "offlineAnalysisConfig.analyses"


def check_spec(spec: CrawlSpec) -> list[str]:
    """Refuse what no crawl could run, and return warnings about what may not be meant."""
    if found := list(faults(spec)):
        raise InvalidSpec(found)
    return list(map(str, doubts(spec)))


def faults(spec: CrawlSpec) -> Iterator[Problem]:
    yield from source_faults(spec)
    for index, name in enumerate(spec.offline_analysis_config.analyses):
        if ":" not in name:
            from gossamer.offline.analyses import resolve
            from gossamer.reports.analyses import BUILT_IN

            try:
                resolve(name, BUILT_IN)
            except UsageError:
                remedy = suggestion(name, list(BUILT_IN))
                yield Problem(f"{_ANALYSES}[{index}]", f"there is no analysis called {quoted(name)}. {remedy}")


def doubts(spec: CrawlSpec) -> Iterator[Doubt]:
    yield from source_doubts(spec)
    for index, name in enumerate(spec.offline_analysis_config.analyses):
        if ":" in name:
            remedy = "It runs only with `gossamer analyse --allow-code`."
            yield Doubt(f"{_ANALYSES}[{index}]", f"The analysis {name} is code, which a crawl does not run.", remedy)
    if spec.ends_at is not None and spec.ends_at <= time.time():
        ended = f"The campaign ended on {in_words(spec.crawl_end_date)}."
        yield Doubt("crawlEndDate", ended, "A crawl needs --ignore-dates.")
    for index, scope in enumerate(spec.online_analysis_config.application_scopes):
        if (tag := scope.application_tag).lower() not in (*KINDS, "*"):
            yield Doubt(
                f"onlineAnalysisConfig.applicationScopes[{index}].applicationTag",
                f"The application {tag} is not a kind of site, only perhaps software. {suggestion(tag, KINDS)}",
            )
    if (renamed := reidentified(spec)) != spec:
        edited = f"The spec was edited after its identifier was made, so a crawl will call it {renamed.id}."
        yield Doubt("crawlSpecificationIdentifier", edited)
