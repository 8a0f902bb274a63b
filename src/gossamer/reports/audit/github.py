"""The audit as GitHub Actions' workflow commands, which annotate a pull request."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from gossamer.output.escaping import terminal_text
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.formats import place_of

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github_lines(audit: Audit, failing: Collection[str]) -> Iterator[str]:
    """Only what fails the run is an error. GitHub shows the first few, so each cause's first place comes first."""
    folder = audit.source.folder and _in_checkout(audit.source.folder)
    firsts = {(group.kind, group.cause): group.example for group in audit.groups()}
    for row in firsts.values():
        yield _annotation(row, failing, folder)
    for row in audit:
        if row != firsts[row["kind"], row["cause"]]:
            yield _annotation(row, failing, folder)
    for gap in audit.not_checked():
        yield _command("notice", gap, title="Not checked")


def _annotation(row: Mapping[str, Any], failing: Collection[str], folder: Path | None) -> str:
    level = row["severity"]
    if failing:
        level = "error" if row["check"] in failing else "warning" if level == "error" else level
    message = f"{'' if row['url'] == row['page'] else row['url'] + ': '}{row['detail']}. {row['fix']}"
    if not (folder and row["page"]) or "://" in row["page"]:
        return _command(level, f"{place_of(row)}: {message}" if row["page"] else message, title=row["check"])
    file = (folder / row["page"]).as_posix()
    return _command(level, message, file=file, line=row["line"], col=row["column"], title=row["check"])


def _in_checkout(folder: Path) -> Path:
    """GitHub finds a file by its path from the repository's root, whichever folder the step runs in."""
    whole, root = folder.resolve(), Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    return whole.relative_to(root) if whole.is_relative_to(root) else folder


def _command(name: str, message: str, **properties: object) -> str:
    """One line, so that no crawled text can begin a command of its own."""
    given = (f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return terminal_text(f"::{name} {','.join(given)}::{message.translate(_IN_MESSAGE)}") + "\n"
