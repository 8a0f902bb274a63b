"""Single pages for a caller, each fetched and read in a process of its own."""

import json
import threading
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gossamer.api.reading import read_url
from gossamer.drafts import scratch_folder
from gossamer.output.rows import Row
from gossamer.spec.options import build_spec
from gossamer.workspace.admission import admit
from gossamer.workspace.allowance import Allowance
from gossamer.workspace.jobs import BackgroundJob

_KEPT = 4
_LIMITS = {"retries": 0, "max_time": 120, "max_bytes": 20_000_000}


class LivePages:
    def __init__(self, allowance: Allowance) -> None:
        self._public_only = allowance.workspace.public_only
        self._options = {**_LIMITS, **allowance.politeness, "delay": allowance.delay}
        self._latest: OrderedDict[str, Row] = OrderedDict()
        self._fetching = threading.Lock()  # one at a time, or calls made together would get round the delay

    def read(self, url: str, options: Mapping[str, Any], *, again: bool = False) -> Row:
        """Its `url`, `text` and `notes`. With `again`, a recent copy will do: its parts then fit together."""
        spec = build_spec(None, [url], options := {**options, **self._options})
        admit(spec, public_only=self._public_only)
        (url,) = spec.get_seed_urls()
        key = f"{url} {options}"
        with self._fetching:
            page = (self._latest.pop(key, None) if again else None) or self._fetch(url, options)
            self._latest[key] = page
            self._latest.move_to_end(key)
            if len(self._latest) > _KEPT:
                self._latest.popitem(last=False)
        return page

    def _fetch(self, url: str, options: Mapping[str, Any]) -> Row:
        with scratch_folder() as scratch:
            answer = Path(scratch, "page.json")
            job = BackgroundJob(Path(scratch, "job"))
            job.run("page", url=url, into=str(answer), public_only=self._public_only, **options).check()
            return dict(json.loads(answer.read_bytes()))


def make(url: str, into: str, **options: Any) -> None:
    notes: list[str] = []
    text = read_url(url, notes.append, options)
    Path(into).write_text(json.dumps({"url": url, "text": text, "notes": notes}))
