"""What tests need from outside the project."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def missing(what):
    """Skip for want of a server or program, except in CI, which installs them all."""
    if os.environ.get("GOSSAMER_TEST_EVERYTHING"):
        pytest.fail(what)
    pytest.skip(what)


def shared(path):
    """A file of public test data, read in place."""
    if not (SHARED / path).exists():
        pytest.skip(f"the public test data ({path}) is not beside this checkout")
    return SHARED / path
