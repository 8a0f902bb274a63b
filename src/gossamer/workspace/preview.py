"""How one page would score, before any campaign runs."""

from typing import Any

from msgspec.structs import replace

import gossamer
from gossamer.api.crawling import seed_failures
from gossamer.api.places import temporary_folder
from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.options import build_spec
from gossamer.workspace.admission import admit
from gossamer.workspace.credentials import Credentials

_SECONDS = 20
_KEPT = ("user_agent", "contact", "ignore_robots", "insecure", "http2", "render")


def preview(spec: CrawlSpec, url: str, *, public_only: bool, credentials: Credentials) -> dict[str, Any]:
    """Crawl just this page under the spec's preferences, so robots.txt and the address guard hold as ever."""
    wishes = CrawlSpec(
        html_crawl_spec=replace(spec.html_crawl_spec, seed_urls=()), online_analysis_config=spec.online_analysis_config
    )
    if not wishes.has_preferences:
        raise UsageError("Without a topic, name, language or other preference, all pages are wanted alike. Add one.")
    kept = {name: getattr(spec.crawl_settings, name) for name in _KEPT}
    limits = {"max_pages": 1, "max_depth": 0, "retries": 0, "delay": 0, "timeout": _SECONDS, "max_time": _SECONDS}
    trial = build_spec(wishes, [url], kept | limits)
    admit(trial, public_only=public_only)
    login = credentials.run_options(spec)
    with temporary_folder() as scratch:
        done = gossamer.crawl((), scratch, spec=trial, workers=1, public_only=public_only, **login)
        for page in list(done.pages()):
            about = done.why(page["url"])
            return {name: about[name] for name in ("url", "title", "score", "score_parts")}
        reason = next(iter(seed_failures(done).values()), "it is not an HTML page, or did not answer in time")
    raise UsageError(f"That page cannot be scored: {reason}.")
