"""Making a crawl folder from other tools' archives."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from gossamer.archive.draft import drafted
from gossamer.archive.packages import Source, sources_in
from gossamer.archive.rebuild import shard_at_rest
from gossamer.archive.records import Import, date_of, objection_to, target_of
from gossamer.crawler.status import Status
from gossamer.errors import UsageError
from gossamer.frontier.scope import site_of
from gossamer.spec.model import CrawlSpec
from gossamer.spec.options import build_spec
from gossamer.store.folder import STATUS_FILE
from gossamer.store.layout import deal_buckets
from gossamer.store.warc.foreign import exchanges
from gossamer.web.domains import bundled_suffixes
from gossamer.web.messages import parse_head
from gossamer.web.parsing import is_html

Location = str | os.PathLike[str]
_MOST_SEEDS = 1000
_DAMAGE_SHOWN = 20
_HEAD_BYTES = 1 << 16


def import_files(
    paths: list[Path], folder: Location, seeds: list[str], notice: Callable[[str], None], *, documents: bool
) -> None:
    for path in paths:
        if not path.is_file() or not os.access(path, os.R_OK):
            raise UsageError(f"Cannot read {path}. Name WACZ or WARC files, gzipped or not.")
    if seeds:
        build_spec(None, seeds, {})  # fails before the long read
    with drafted(folder, "import") as draft:
        sources = list(sources_in(paths, draft.path.with_name("unpacked"), notice))  # which goes with the draft
        spec = build_spec(_survey(sources, seeds, notice), (), {"documents": documents})
        draft.create(spec, deal_buckets(1, ()), bundled_suffixes(), imported=[path.name for path in paths])
        with shard_at_rest(draft, 0) as state:
            work = Import(state)
            work.run(record for each in sources for record in exchanges(each.path, lambda damage: None))
        draft.write_json(STATUS_FILE, Status(state="finished", stop_reason="imported").to_dict())
    if left_out := (+work.left_out).most_common():
        notice("Left out: " + "; ".join(f"{count:,} {what}" for what, count in left_out) + ".")


def _survey(sources: Sequence[Source], seeds: list[str], notice: Callable[[str], None]) -> CrawlSpec:
    """A first reading, for the spec under which the archive could have been crawled."""
    earliest: dict[str, tuple[bool, float, str]] = {}
    assets = False
    for name, path, is_member in sources:
        damage: list[str] = []
        records = 0
        for foreign in exchanges(path, damage.append, _HEAD_BYTES):
            records += 1
            url = target_of(foreign)
            if objection_to(foreign) or foreign.is_post or not url or url.endswith("/robots.txt"):
                continue
            status, headers = parse_head(foreign.http()[0])
            content_type = headers.get("content-type", "").lower()
            assets |= status == 200 and content_type.startswith(("image/", "text/css"))
            entry = (status >= 400 or (status < 300 and not is_html(content_type)), date_of(foreign) or 0.0, url)
            known = earliest.get(site_of(url))
            if entry[:2] < known[:2] if known else len(earliest) <= _MOST_SEEDS:
                earliest[site_of(url)] = entry
        if not records and (not is_member or len(sources) == 1):
            remedy = "Copy or download it again" if is_member else "Unpack a .zst file first"
            raise UsageError(f"{name} holds no WARC record that can be read. {remedy}.")
        for text in damage[:_DAMAGE_SHOWN]:
            notice(f"{name} is {text}. What could be read was kept.")
        if len(damage) > _DAMAGE_SHOWN:
            notice(f"{name} is damaged in {len(damage) - _DAMAGE_SHOWN:,} more places.")
    if not earliest:
        raise UsageError("These files hold no HTTP response. Name WARC files, not WAT or WET files.")
    starts = [url for no_page, _, url in earliest.values() if not no_page] or [url for *_, url in earliest.values()]
    options = {"assets": assets, "scope": "web" if len(earliest) > _MOST_SEEDS else "host"}
    return build_spec(None, seeds or starts[:_MOST_SEEDS], options)
