"""Which store to use: `crawlspec.*` keys from the caller, else from the environment and `gossamer.toml`."""

import os
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from gossamer.errors import UsageError
from gossamer.spec.config_file import config_path, read_table
from gossamer.spec.problems import quoted, suggestion
from gossamer.spec.stores.base import SpecStore

# Each is called with the location (None if there is none) and the mapping `crawlspec.options`.
CLASSES = {
    "files": "files:open_folder",
    "fsspec": "remote_files:FsspecStore",
    "hdfs": "remote_files:FsspecStore",
    "triplestore": "triples:TripleStore",
    "http": "service:ServiceStore",
}
_KEYS = ["class", "location", "options", "id"]


def open_store(configuration: Mapping[str, Any] | None = None) -> SpecStore:
    """The store that `crawlspec.class` and `crawlspec.location` select; by default, a folder in the user's data."""
    given = {
        key.removeprefix("crawlspec."): value
        for key, value in (configuration or {}).items()
        if key.startswith("crawlspec.") and key != "crawlspec.id"
    }
    settings = given or _configured()
    for key, value in settings.items():
        if key not in _KEYS:
            raise UsageError(f"crawlspec.{key} is not a setting. {suggestion(key, _KEYS[:3])}")
        if not isinstance(value, Mapping if key == "options" else str | os.PathLike):
            raise UsageError(f"crawlspec.{key} must be {'a table' if key == 'options' else 'text in quotes'}.")
    location = os.fspath(settings.get("location", "")) or None
    store: SpecStore = _opener(str(settings.get("class", "files")).lower())(location, settings.get("options", {}))
    return store


def _opener(name: str) -> Any:
    if name in CLASSES:
        return resolve_name(f"gossamer.spec.stores.{CLASSES[name]}")
    from importlib.metadata import entry_points

    plugins = entry_points(group="gossamer.spec_stores")
    if name not in plugins.names:
        remedy = suggestion(name, [*CLASSES, *plugins.names])
        raise UsageError(f"crawlspec.class: {quoted(name)} is not known. {remedy}")
    return plugins[name].load()


def _configured() -> dict[str, Any]:
    settings = _from_file()
    chosen = os.environ.get("GOSSAMER_CRAWLSPEC_CLASS")
    if chosen and chosen != settings.get("class", "files"):
        settings = {"class": chosen}  # the file's location and options were meant for another kind of store
    if location := os.environ.get("GOSSAMER_CRAWLSPEC_LOCATION"):
        settings["location"] = location
    return settings


def _from_file() -> dict[str, Any]:
    if (path := config_path()) is None:
        return {}
    settings = read_table(path, "crawlspec")
    location = settings.get("location")
    if isinstance(location, str) and location and "://" not in location:
        settings["location"] = path.absolute().parent / Path(location).expanduser()
    return settings


def check_options(options: Mapping[str, Any], *known: str) -> None:
    for key in options:
        if key not in known:
            remedy = suggestion(key, known) if known else "Remove it."
            raise UsageError(f"crawlspec.options.{key} means nothing to this kind of store. {remedy}")
