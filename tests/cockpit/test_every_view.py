"""Whatever the menus lead to can be used by everyone: in light and dark, and on a phone with large text."""

from urllib.parse import quote

import pytest
from cockpit_browser import assert_accessible

expect = pytest.importorskip("playwright.sync_api").expect

_UNLABELLED = "all => all.filter(each => !each.labels.length && !each.ariaLabel).map(each => each.name)"
_BADGES = """(main, states) => {
  for (const place of [main, main.querySelector(".card")])
    for (const state of states)
      place.append(Object.assign(document.createElement("span"), { className: `state ${state}`, textContent: state }));
}"""


@pytest.mark.timeout(900)
def test_every_view_in_the_menus_is_accessible(tab, tea):
    tab.goto("/crawls/tea")
    paths = tab.locator(".bar a, .menu a").evaluate_all("all => all.map(link => link.pathname)")
    assert len(paths) > 12
    page = quote(tea.url())
    further = (f"page?url={page}", f"history?url={page}", "rounds", "pages?outcome=all", "search?q=tea")
    for path in dict.fromkeys([*paths, "/bin", *(f"/crawls/tea/{view}" for view in further)]):
        assert tab.goto(path).status == 200
        expect(tab.locator("#freshness .working")).to_have_count(0)
        tab.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert tab.locator("input:not([type=hidden]), select, textarea").evaluate_all(_UNLABELLED) == [], path
        assert_accessible(tab)


def test_the_badge_of_every_state_can_be_read(tab, tea):
    tab.goto("/crawls/tea/downloads")
    states = ["new", "waiting", "starting", "running", "paused", "interrupted", "finished", "failed"]
    tab.locator("main").evaluate(_BADGES, states)
    assert_accessible(tab)


def test_a_phone_shows_every_column_with_its_name(tab, tea):
    tab.set_viewport_size({"width": 320, "height": 700})
    for view, names in {"pages": ["Depth", "Size", "Fetched"], "sites": ["Errors", "Delay"]}.items():
        tab.goto(f"/crawls/tea/{view}")
        for name in names:
            cell = tab.locator(f"td[data-label='{name}']").first
            expect(cell).to_be_visible()
            assert name in cell.evaluate("cell => getComputedStyle(cell, '::before').content")
