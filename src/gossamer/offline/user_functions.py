"""Users' own functions: loading one by name, and knowing when its stored results are out of date."""

import hashlib
import inspect
import os
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from gossamer.errors import UsageError
from gossamer.page.analysis import Analysis


def load_function(reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise UsageError(f"{source} does not exist. Name an analysis as FILE.py:FUNCTION or MODULE:FUNCTION.")
    # As when Python runs a script, its neighbours can be imported.
    if (folder := str(Path(source).resolve().parent) if is_file else os.getcwd()) not in sys.path:
        sys.path.append(folder)
    try:
        names = runpy.run_path(source, run_name="gossamer_analysis") if is_file else vars(import_module(source))
    except (Exception, SystemExit) as error:
        raise UsageError(f"Cannot load {source}: {type(error).__name__}: {error}") from error
    if name not in names:
        raise UsageError(f"{source} has no function called {name!r}.")
    return names[name]


def as_analysis(function: Any, name: str | None = None) -> Analysis:
    if not callable(function) or inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise UsageError(f"{name or function!r} is not an analysis: give a plain function that takes a page.")
    inner = function.func if isinstance(function, partial) else function
    try:
        with suppress(ValueError):  # raised for a function that does not tell its signature
            inspect.signature(function).bind(None)
    except TypeError as error:
        raise UsageError(f"{name or inner!r} must take one argument, the page: {error}.") from error
    label = getattr(inner, "__qualname__", type(inner).__qualname__)
    if code := getattr(inner, "__code__", None):
        label += f"-{code.co_firstlineno}" if "<lambda>" in label else ""
    return Analysis(name or f"{getattr(inner, '__module__', '')}:{label}", function, _version(function, inner))


def _version(function: Callable[..., Any], inner: Any) -> str:
    """A digest of the function, what it has captured and the file it stands in: edit any, and it runs again."""
    import cloudpickle

    digest = hashlib.sha1()
    with suppress(TypeError, OSError):
        digest.update(Path(inspect.getfile(inner if inspect.isroutine(inner) else type(inner))).read_bytes())
    try:
        digest.update(cloudpickle.dumps(function))
    except Exception:  # it holds live state, so no stored result can be trusted
        digest.update(os.urandom(16))
    return digest.hexdigest()
