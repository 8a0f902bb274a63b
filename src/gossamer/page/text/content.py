"""Choose the blocks that are a page's own text: by its markup where that settles the matter, else by the model."""

from typing import NamedTuple

from gossamer.page.blocks import HEADING
from gossamer.page.text.markup import by_markup, with_entry_titles
from gossamer.page.text.signs import Signs
from gossamer.page.text.zones import Zone


class Content(NamedTuple):
    """The numbers of the blocks of each."""

    text: list[int]
    comments: list[int]


def find_content(signs: Signs) -> Content:
    if signs.settle_it:
        return _content_of(signs, with_entry_titles(signs, by_markup(signs)))
    from gossamer.page.text.model.choice import by_model  # with numpy, which is slow to load

    return _content_of(signs, by_model(signs))


def _content_of(signs: Signs, chosen: list[int]) -> Content:
    """If nothing was chosen, the page gives the best that it has. Only a bare menu or notice is no text at all."""
    blocks, zones = signs.layout.blocks, signs.zones
    best = min((zone for zone in zones if zone is not Zone.NOTICE), default=Zone.BODY)
    text = [number for number in chosen if zones[number] is not Zone.NOTICE]
    if not text:
        text = [n for n, zone in enumerate(zones) if zone is best]
        text = [n for n in text if best is not Zone.FURNITURE or 2 * blocks[n].linked < len(blocks[n].text)]
    said = sorted({number for number, zone in enumerate(zones) if zone is Zone.COMMENTS}.difference(text))
    return Content(text, [n for n in said if blocks[n].kind is not HEADING and not signs.links[n]])
