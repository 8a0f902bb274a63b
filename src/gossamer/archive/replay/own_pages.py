"""The pages that stand around archived ones."""

from datetime import UTC, datetime
from typing import Any

from gossamer.crawler.status import read_status
from gossamer.output.templating import templates_of
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Capture


def captured(capture: Capture) -> str:
    moment = datetime.fromtimestamp(capture.fetched_at, UTC)
    return f"Captured {moment:%Y-%m-%d %H:%M} UTC{', cut short' if capture.truncated else ''}"


_TEMPLATES = templates_of("gossamer.archive.replay", finalize=lambda value: value)
_TEMPLATES.filters["captured"] = captured


def own_page(name: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{name}.html").render(**values)


def asset_notes(reader: CrawlReader) -> list[str]:
    """An imported archive holds whatever its own crawler stored."""
    if reader.folder.spec().crawl_settings.assets or read_status(reader.folder).stop_reason == "imported":
        return []
    return ["Images, styles and scripts are not in it. Add --preset archive to the crawl for those."]
