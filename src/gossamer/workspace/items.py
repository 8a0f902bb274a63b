"""What a scraper has yielded."""

from dataclasses import replace

from gossamer.output.rows import Row, flattened
from gossamer.output.window import Window
from gossamer.page.words import fold
from gossamer.reports.catalogue.items import Items
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.reading import listing


def matching_items(campaign: Campaign, q: str, offset: int, limit: int) -> Window:
    """Those that have every word of `q` among their values. Counting them would take long."""
    if not (words := fold(q).split()):
        return listing(campaign, "items", offset, limit)

    def is_wanted(item: Row) -> bool:
        text = fold(" ".join(str(flattened(value)) for value in item.values() if value is not None))
        return all(word in text for word in words)

    with campaign.reading() as analyser:
        report = Items(analyser)
        window = Window.of(filter(is_wanted, report.rows()), offset, limit)
        return replace(window, left_out=report.left_out())
