"""What a person does in a tab, and what every view must be for everyone who opens it."""

import csv
import io
import os
import re
from functools import cache
from pathlib import Path

from openpyxl import load_workbook
from support import missing

_AXE = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.failureSummary}`))"""
_HIDDEN = """(cells) => cells.filter((cell) => cell.textContent.trim() && cell.closest("table").checkVisibility())
  .filter((cell) => !cell.checkVisibility()).map((cell) => cell.outerHTML)"""
_PAST_THE_EDGE = """(width) => [...document.querySelectorAll("body *")]
  .filter((each) => each.getBoundingClientRect().right > width + 1 && !each.closest("svg *, [tabindex='0'] *"))
  .slice(0, 5).map((each) => each.outerHTML.slice(0, 150))"""
PHONE = {"width": 320, "height": 700}


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def go(tab, name):
    tab.get_by_role("navigation", name="This campaign").get_by_role("link", name=name).click()


def unfold(tab):
    """Every section of the campaign form, once its script has run."""
    tab.locator("form.campaign [data-add]:not([hidden])").first.wait_for(state="attached")
    tab.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")


def forgive_refusals(tab):
    """The browser logs every answer of 4xx, which is how a form with errors rightly comes back."""
    tab.complaints[:] = [text for text in tab.complaints if not re.search("status of 4(09|22)", text)]


def download(tab, control):
    with tab.expect_download() as waiting:
        control.click()
    return waiting.value


def downloaded(tab, control):
    return Path(download(tab, control).path()).read_text()


def shown_rows(tab, within="main"):
    """The rows of a list's Excel file, whose CSV must be as long and be marked as UTF-8."""
    links = [tab.locator(within).get_by_role("link", name=name, exact=True).first for name in ("Excel", "CSV")]
    workbook, text = (Path(download(tab, link).path()).read_bytes() for link in links)
    header, *rows = load_workbook(io.BytesIO(workbook)).worksheets[0].values
    assert text.startswith("\ufeff".encode())
    assert len([*csv.DictReader(io.StringIO(text.decode("utf-8-sig")))]) == len(rows)
    return [dict(zip(header, row, strict=True)) for row in rows]


@cache
def _axe_source():
    default = Path.home() / ".cache/gossamer-tools/axe-core-4.14.1/axe.min.js"
    if not (path := Path(os.environ.get("GOSSAMER_AXE", default))).is_file():
        missing("axe-core is not installed: see .ci/install, and name its axe.min.js in GOSSAMER_AXE")
    return path.read_text("utf-8")


def assert_accessible(tab):
    """No serious fault for axe-core in light or dark, and all of the view on a phone with text at twice the size."""
    tab.evaluate(_axe_source())
    tab.emulate_media(color_scheme="light")
    assert tab.evaluate(_AXE) == [], tab.url
    wide = tab.viewport_size
    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size(PHONE)
    tab.evaluate("document.documentElement.style.fontSize = '200%'")
    assert tab.evaluate(_AXE) == [], f"{tab.url}, dark and narrow"
    assert tab.evaluate(_PAST_THE_EDGE, PHONE["width"]) == [], tab.url
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], tab.url
    assert tab.locator("td").evaluate_all(_HIDDEN) == [], tab.url
    tab.evaluate("document.documentElement.style.fontSize = ''")
    tab.set_viewport_size(wide)
    tab.emulate_media(color_scheme="light")
