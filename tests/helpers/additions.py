"""A copy of the package with something added, as a contributor would add it."""

import shutil
from pathlib import Path

import gossamer


def package_with(place, monkeypatch, changes):
    """Processes that the test starts run the copy. A change is a new file's text, or a function of the old text."""
    copy = shutil.copytree(Path(gossamer.__file__).parent, place / "src/gossamer")
    for name, change in changes.items():
        file = copy / name
        assert file.exists() == callable(change), name
        file.write_text(change(file.read_text("utf-8")) if callable(change) else change, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
