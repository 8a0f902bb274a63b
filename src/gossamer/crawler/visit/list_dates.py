"""The dates that sitemaps and feeds give their pages, as signs of where a refresh will find change."""

from gossamer.errors import GossamerError
from gossamer.fetch.results import Response
from gossamer.frontier.revisits import Revisits
from gossamer.store.rows import UrlRow
from gossamer.store.tables import ShardTables
from gossamer.web.url_listing import MAX_SITEMAP_BYTES, UrlListing, latest_meaning

_A_FEW = 20


def stored_listing(shard: ShardTables, row: UrlRow) -> UrlListing:
    """Raises GossamerError if its record is damaged."""
    from gossamer.web.sitemaps import read_sitemap

    assert row.capture
    capture = shard.capture(row.capture)
    return read_sitemap(body := shard.body(capture), row.url, capture.content_type, max(len(body), MAX_SITEMAP_BYTES))


def note_new_dates(shard: ShardTables, revisits: Revisits, row: UrlRow, response: Response) -> None:
    """Call it while the row still holds the list's earlier copy."""
    from gossamer.web.sitemaps import read_sitemap

    try:
        earlier = dict(stored_listing(shard, row).pages)
    except GossamerError:
        return
    listing = read_sitemap(response.body, row.url, response.headers.get("content-type", ""))
    moved = [(url, date) for url, date in listing.pages if date and date != earlier.get(url)]
    if len(moved) > max(_A_FEW, 0.9 * len(listing.pages)):  # the date of the site's build, and not of its pages
        return
    for url, date in moved:
        page = shard.find(url)
        if page and page.capture and (url in earlier or latest_meaning(date) > shard.capture(page.capture).fetched_at):
            revisits.note_new_date(page)
