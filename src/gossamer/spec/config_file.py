"""`gossamer.toml`: settings that belong to a user or a project, and not to one crawl."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gossamer.errors import UsageError
from gossamer.spec.problems import InvalidSpec
from gossamer.spec.text import decode

CONFIG_FILE = "gossamer.toml"
MAX_CONFIG_BYTES = 1_000_000


def config_path() -> Path | None:
    """$GOSSAMER_CONFIG, else the file in the current folder, else the user's."""
    from platformdirs import user_config_path

    if named := os.environ.get("GOSSAMER_CONFIG"):
        return Path(named)
    places = (Path(CONFIG_FILE), user_config_path("gossamer") / CONFIG_FILE)
    return next((place for place in places if place.is_file()), None)


def read_table(path: Path, name: str, own_keys: Collection[str] = ()) -> dict[str, Any]:
    """One table of the file, together with the quoted keys such as "name.key". `own_keys` may stand only in it."""
    import tomllib

    try:
        with path.open("rb") as file:
            if len(data := file.read(MAX_CONFIG_BYTES + 1)) > MAX_CONFIG_BYTES:
                raise UsageError(f"{path} is larger than {MAX_CONFIG_BYTES:,} bytes. Is it the file that you meant?")
        document = tomllib.loads(decode(data))
        dotted = {key.partition(".")[2]: value for key, value in document.items() if key.startswith(f"{name}.")}
        table: dict[str, Any] = dotted | document.get(name, {})
    except (OSError, TypeError, RecursionError, ValueError, InvalidSpec) as error:
        raise UsageError(f"Cannot read {path}: {error}. It should be TOML, with the [{name}] table.") from error
    if stray := next((key for key in own_keys if key in document), None):
        raise UsageError(f"In {path}, {stray} belongs under the line [{name}].")
    return table
