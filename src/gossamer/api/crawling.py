"""Starting and continuing crawls."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gossamer.api.results import Crawl, open
from gossamer.api.running import arun_crawl, run_crawl
from gossamer.crawler.callback import OnPage
from gossamer.crawler.run.planning import Location, Seeds, SpecSource, default_folder, next_spec
from gossamer.crawler.run.seeds import SeedFailure, failed_seeds
from gossamer.crawler.run.settings import RunSettings
from gossamer.crawler.status import Status
from gossamer.spec.settings import ADD_CONTACT
from gossamer.store.folder import is_shared

if TYPE_CHECKING:
    from gossamer.reports.budget import Waste


def crawl(
    seeds: Seeds = (),
    folder: Location | None = None,
    *,
    spec: SpecSource | None = None,
    on_page: OnPage | None = None,
    on_progress: Callable[[Status], None] | None = None,
    on_notice: Callable[[str], None] | None = None,
    **options: Any,
) -> Crawl:
    """Crawl into `folder`, or continue the crawl that is there.

    `options` are those of `gossamer crawl`, with underscores. `on_page(page)` returns the links to follow, or None
    for all. Ctrl-C and SIGTERM stop the crawl gracefully and raise KeyboardInterrupt.
    """
    options |= {"spec": spec, "on_page": on_page, "on_progress": on_progress, "on_notice": on_notice}
    return open(run_crawl(seeds, folder, options))


async def acrawl(
    seeds: Seeds = (),
    folder: Location | None = None,
    *,
    spec: SpecSource | None = None,
    on_page: OnPage | None = None,
    on_progress: Callable[[Status], None] | None = None,
    on_notice: Callable[[str], None] | None = None,
    **options: Any,
) -> Crawl:
    """As `crawl`, on the running event loop. Cancelling it stops the crawl gracefully."""
    options |= {"spec": spec, "on_page": on_page, "on_progress": on_progress, "on_notice": on_notice}
    return open(await arun_crawl(seeds, folder, options))


def folder_for(seeds: Seeds, spec: SpecSource | None = None, **options: Any) -> str:
    """Where a crawl with these arguments goes, if it is given no folder."""
    RunSettings.take_from(options)
    options |= {"like": None, "unlike": None}  # they are read later, and have no say in it
    return default_folder(next_spec((), seeds, spec, options))


def worst_waste(folder: Location) -> "Waste | None":
    """For a summary. A cluster's crawl is not downloaded for it."""
    from gossamer.reports import budget

    if is_shared(folder):
        return None
    with open(folder)._reading() as reader:
        return budget.worst_waste(reader)


def only_advice(tell: Callable[[str], None]) -> Callable[[str], None]:
    """An `on_notice` for a crawl that is only a means, whose other notices would puzzle the user."""
    return lambda text: tell(text) if text.endswith(ADD_CONTACT) else None


def seed_failures(done: Crawl) -> dict[str, SeedFailure]:
    return failed_seeds(done._folder)
