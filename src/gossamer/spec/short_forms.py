"""Short forms that flags and keywords may use, as the JSON data that they stand for."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from gossamer.spec.values import as_list


def weighted(key: str, uri_key: str = "") -> Callable[[Any], list[Any]]:
    """Preferences as `VALUE`, `VALUE=WEIGHT` or a mapping of values to weights."""

    def entry(text: str, **weight: Any) -> dict[str, Any]:
        return {uri_key if uri_key and re.match(r"https?://|urn:", text) else key: text, **weight}

    def entries(item: Any) -> list[Any]:
        if isinstance(item, str):
            parts = re.fullmatch(r"(.+)=\s*([+-]?[\d.,]+)\s*", item, re.DOTALL)
            return [entry(parts[1], weight=parts[2]) if parts else entry(item)]
        if (
            isinstance(item, Mapping)
            and "weight" not in item
            and all(isinstance(w, int | float) for w in item.values())
        ):
            return [entry(str(text), weight=weight) for text, weight in item.items()]
        return [item]

    return lambda value: [each for item in as_list(value) for each in entries(item)]


def sources(value: Any) -> list[Any]:
    return [_source(item) if isinstance(item, str) else item for item in as_list(value)]


def _source(text: str) -> dict[str, str]:
    kind, _, url = text.partition("=")
    return {"type": "feed", "url": text} if "://" in kind else {"type": kind, "url": url}


def by_host(value: Any) -> Any:
    if isinstance(value, Mapping) and all(isinstance(item, Mapping) for item in value.values()):
        return [{"host": host, **settings} for host, settings in value.items()]
    return value
