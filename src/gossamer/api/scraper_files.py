"""Runs the file that `gossamer scrape` is given."""

import atexit
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from gossamer.api.scraping import Command, scrape, through_command
from gossamer.crawler.scraping.calling import fault_of
from gossamer.crawler.scraping.handlers import Handlers
from gossamer.errors import GossamerError, UsageError


def run_scraper_file(reference: str, command: Command) -> None:
    """Its own calls of `gossamer.scrape` are the command's. If it makes none, its names say what to run."""
    source, _, name = reference.rpartition(":") if ".py:" in reference else (reference, "", "")
    if not (path := Path(source)).is_file():
        raise UsageError(f"{source} is no file. Name the Python file that has the handlers.")
    command.default_folder = f"scrape-{path.stem}"
    command.refusal = f"{source} calls gossamer.scrape itself, so leave out :{name}." if name else ""
    token = through_command.set(command)
    try:
        with _as_main(path) as module:
            with _blaming(path):
                exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
            if not command.done:
                with _blaming(path):
                    handler = _first_handler(module, source, name)
                command.refusal = ""
                _run(handler, [getattr(handler, "__self__", None), module])
    finally:
        through_command.reset(token)


def _run(handler: Any, holders: list[Any]) -> None:
    def named(*names: str) -> Any:
        return next(filter(None, (getattr(holder, name, None) for holder in holders for name in names)), None)

    options: dict[str, Any] = dict(named("options") or {})
    options |= {"login": login} if isinstance(login := named("login"), dict) else {}
    if foreign := [name for name in ("custom_settings", "allowed_domains", "start_requests") if named(name)]:
        raise UsageError(f"Scrapy's {foreign[0]} would have no effect. Put `seeds` and `options` in its place.")
    scrape(named("seeds", "start_urls") or (), handler, **options)


@contextmanager
def _as_main(path: Path) -> Iterator[ModuleType]:
    """Also while the handlers run, since annotations are looked up there. In a package it can import from that."""
    module, root, packages = ModuleType("__main__"), path.resolve().parent, list[str]()
    sys.path.insert(0, str(root))
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, packages = root.parent, [root.name, *packages]
    sys.path[1:1] = [str(root)] * bool(packages)
    module.__file__, module.__package__ = str(path), ".".join(packages)
    atexit.register(vars(module).clear)  # as at a script's end, which writes out the files that it left open
    earlier = sys.modules["__main__"], sys.argv
    sys.modules["__main__"], sys.argv = module, [str(path)]
    try:
        yield module
    finally:
        sys.modules["__main__"], sys.argv = earlier


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (GossamerError, BrokenPipeError):
        raise
    except Exception as error:
        raise UsageError(f"{path} failed: {fault_of(error).summary}.") from error


def _first_handler(module: ModuleType, source: str, name: str) -> Any:
    """The one that is named, or else `parse`, or else the only one that leads to all others."""
    own = {key: each for key, each in vars(module).items() if getattr(each, "__module__", None) == "__main__"}
    if name or callable(own.get("parse")):
        return _named(module, source, name or "parse")
    spiders = [key for key, each in own.items() if inspect.isclass(each) and _yields(getattr(each, "parse", None))]
    functions = {key: each for key, each in own.items() if inspect.isfunction(each)}
    yielding = {key: each for key, each in functions.items() if _yields(each)}
    handlers = yielding or ({} if spiders else functions)
    leading = [key for key, each in handlers.items() if _leads_to_all(each, handlers)]
    choices = spiders + (leading or list(handlers))
    if not choices:
        raise UsageError(f"{source} neither calls gossamer.scrape nor defines a handler.")
    if len(choices) > 1:
        raise UsageError(f"Which of {', '.join(choices)} gets the seeds? Name it, as in {source}:{choices[0]}")
    return _named(module, source, choices[0])


def _named(module: ModuleType, source: str, name: str) -> Any:
    """A function, a class's method, or a class, which stands for its `parse`."""
    first, _, method = name.partition(".")
    found = getattr(module, first, None)
    if inspect.isclass(found):
        found, method = found(), method or "parse"
    if not callable(found := getattr(found, method, None) if method else found):
        raise UsageError(f"{source} has no function called {'.'.join(filter(None, (first, method)))!r}.")
    return found


def _yields(function: Any) -> bool:
    function = inspect.unwrap(function)
    return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)


def _leads_to_all(first: Any, handlers: dict[str, Any]) -> bool:
    return None not in map(Handlers.reached_from(first).name_of, handlers.values())
