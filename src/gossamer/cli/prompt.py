"""The prompt of `gossamer shell`."""

import code
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from turbohtml import Element

import gossamer
from gossamer.cli.output import say
from gossamer.output.escaping import clip, terminal_text

_MOST_MARKUP = 200  # characters
_HELP = """\
  page.document.select("h2 a")   elements, with .text and .attr("href")
  page.links_in("a.next")        the URLs of links
  page.json, page.headers        data
  fetch(URL)                     go to another page
Ctrl-D leaves."""


class _Console(code.InteractiveConsole):
    def showtraceback(self) -> None:
        if isinstance(error := sys.exception(), gossamer.GossamerError):
            say(f"Error: {error}")
        else:
            super().showtraceback()

    def raw_input(self, prompt: str = "") -> str:
        return input(prompt if sys.stdin.isatty() else "")


def _shown(value: Any) -> str:
    """An element as its markup, where its own repr has only the tag."""
    if isinstance(value, Element):
        return terminal_text(clip(value.html, _MOST_MARKUP))
    if isinstance(value, list) and any(isinstance(each, Element) for each in value):
        return "[" + ",\n ".join(map(_shown, value)) + "]"
    return repr(value)


def interact(load: Callable[[str], gossamer.Page], first: gossamer.Page) -> None:
    names: dict[str, Any] = {"gossamer": gossamer}

    def go_to(page: gossamer.Page) -> None:
        names["page"] = page
        say(terminal_text(f"page is {page.url} ({page.content_type or 'of no known type'}, {len(page.body):,} bytes)"))

    names["fetch"] = lambda link: go_to(load(names["page"].follow(link).url))
    go_to(first)

    def display(value: Any) -> None:
        if value is not None:
            names["_"] = value
            print(_shown(value))

    sys.displayhook = display
    if sys.stdin.isatty():
        say(_HELP)
        with suppress(ImportError):  # as on Windows
            import readline
            from rlcompleter import Completer

            readline.set_completer(Completer(names).complete)
            readline.parse_and_bind("tab: complete")
    _Console(names).interact(banner="", exitmsg="")
