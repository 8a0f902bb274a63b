"""Runs the file that `gossamer scrape` is given."""

import inspect
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gossamer.api.scraping import Scraped, through_command
from gossamer.crawler.scraping.calling import fault_of
from gossamer.crawler.scraping.handlers import Handlers
from gossamer.errors import GossamerError, UsageError

Run = Callable[..., Scraped]  # takes the arguments of `scrape`


def run_scraper_file(reference: str, run: Run) -> None:
    """Its own calls of `gossamer.scrape` go to `run`. If it makes none, its names say what to run."""
    source, _, name = reference.rpartition(":") if ".py:" in reference else (reference, "", "")
    if not (path := Path(source)).is_file():
        raise UsageError(f"{source} is no file. Name the Python file that has the handlers.")
    calls = 0

    def call(seeds: Any, handler: Any, folder: Any, **options: Any) -> Scraped:
        nonlocal calls
        calls += 1
        if name:
            raise UsageError(f"{source} calls gossamer.scrape itself, so leave out :{name}.")
        token = through_command.set(None)
        try:
            return run(seeds, handler, folder or f"scrape-{path.stem}", **options)
        finally:
            through_command.reset(token)

    names = _run_as_script(path, call)
    if not calls:
        options = dict(names.get("options") or {}) | ({"login": names["login"]} if _is_a_login(names) else {})
        seeds = names.get("seeds") or names.get("start_urls") or ()
        run(seeds, _first_handler(names, source, name), f"scrape-{path.stem}", **options)


def _is_a_login(names: dict[str, Any]) -> bool:
    return isinstance(names.get("login"), dict)


def _run_as_script(path: Path, call: Run) -> dict[str, Any]:
    sys.path.insert(0, str(path.resolve().parent))
    token, arguments, sys.argv = through_command.set(call), sys.argv, [str(path)]
    try:
        return runpy.run_path(str(path), run_name="__main__")
    except (GossamerError, BrokenPipeError):
        raise
    except Exception as error:
        raise UsageError(f"{path} failed: {fault_of(error).summary}.") from error
    finally:
        sys.argv = arguments
        through_command.reset(token)


def _first_handler(names: dict[str, Any], source: str, name: str) -> Any:
    """The one that is named, or else `parse`, or else the only one that leads to all others."""
    if name or ("parse" in names and _is_own(names["parse"])):
        if (name := name or "parse") not in names:
            raise UsageError(f"{source} has no function called {name!r}.")
        return names[name]
    functions = [each for each in names.values() if _is_own(each)]
    own = [each for each in functions if inspect.isgeneratorfunction(each) or inspect.isasyncgenfunction(each)]
    own = own or functions
    first = [each for each in own if all(Handlers.reached_from(each).name_of(other) is not None for other in own)]
    if len(first) == 1:
        return first[0]
    if not own:
        raise UsageError(f"{source} neither calls gossamer.scrape nor defines a handler.")
    choices = ", ".join(each.__name__ for each in first or own)
    raise UsageError(f"Which of {choices} gets the seeds? Name it, as in {source}:{(first or own)[0].__name__}")


def _is_own(thing: Any) -> bool:
    return inspect.isfunction(thing) and thing.__module__ == "__main__"
