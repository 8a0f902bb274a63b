"""The architecture page is true of the source."""

import re

import pytest
from support import ROOT
from test_additions_checks import IMAGES
from test_additions_options import MAX_LINKS
from test_additions_reports import FORMS, URL_LIST

PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
SOURCE = ROOT / "src/gossamer"


@pytest.mark.parametrize("example", [MAX_LINKS, IMAGES, URL_LIST, FORMS], ids=["option", "check", "export", "report"])
def test_it_shows_the_additions_that_the_tests_make(example):
    assert example.strip() in PAGE


def test_it_names_every_package_and_only_files_that_exist():
    assert [init.parent.name for init in SOURCE.glob("*/__init__.py") if f"`{init.parent.name}`" not in PAGE] == []
    paths = re.findall(r"`(\w+/[\w/]+(?:\.py|/))`", PAGE)
    assert paths and [path for path in paths if not (SOURCE / path).exists()] == []
