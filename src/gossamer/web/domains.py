"""Registered domains, by the Public Suffix List."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from gossamer.web.urls import InvalidUrl, host_of, normalise, seed_url


class SuffixList:
    """The list's rules, private ones included: two blogs on one hosting service are two sites.

    `load` gives the list's text. It is called at most once, and only when a name needs it.
    """

    def __init__(self, load: Callable[[], str]) -> None:
        self._load = load

    @cached_property
    def _rules(self) -> frozenset[str]:
        return frozenset(re.findall(r"^[^\s/]+", self._load(), re.MULTILINE))

    def registered_domain(self, hostname: str) -> str:
        """The public suffix and one more label. An address, a single label or a suffix stands for itself."""
        name = hostname.rstrip(".") or hostname
        labels = name.split(".")
        if len(labels) <= 2 or labels[-1].isdigit() or name.startswith("["):
            return name
        # The list spells international names in Unicode.
        spelled = [_unicode_label(label) for label in labels] if "xn--" in name else labels
        rules = self._rules
        for start in range(len(labels) - 1):
            suffix = ".".join(spelled[start:])
            if "!" + suffix in rules:
                return ".".join(labels[start:])
            if suffix in rules or "*." + suffix.partition(".")[2] in rules:
                return ".".join(labels[max(start - 1, 0) :])
        return ".".join(labels[-2:])


def _unicode_label(label: str) -> str:
    try:
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    except UnicodeError:
        return label


def bundled_suffixes() -> str:
    """The list's text, of which each crawl keeps a copy so that its domains never move to another shard."""
    from publicsuffixlist import PSLFILE

    return Path(PSLFILE).read_text(encoding="utf-8")


def domain_name(text: str) -> str:
    """A whitelist entry as `host_of` would spell it. `*.example.org`, `.org` and whole URLs are understood."""
    text = text.strip()
    name = re.sub(r"^(https?://)?\*?\.", r"\1", text, flags=re.IGNORECASE)
    is_suffix = name != text and name.isalpha()
    host = host_of(normalise(f"http://{name}") if is_suffix else seed_url(name))
    if "*" in host:
        raise InvalidUrl("a wildcard can only stand first, as in *.example.org")
    return re.sub(r"\.(?=:|$)", "", host)
