"""The template settings that the reports and the cockpit share. Crawled text is escaped in both."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gossamer.output.escaping import clip
from gossamer.output.wording import counted


def templates_of(package: str, finalize: Callable[[Any], Any]) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=finalize,
    )
    environment.filters.update(n="{:,}".format, counted=counted, clip=clip)
    return environment
