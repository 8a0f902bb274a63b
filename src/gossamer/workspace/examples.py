"""More like this: a page that a crawl has stored becomes the example for a focused one, with no new request."""

from gossamer.api.examples import terms_of
from gossamer.offline.batches import StoredPage, load_page
from gossamer.reports.look_up import look_up
from gossamer.spec.model import CrawlSpec, ExamplePreference
from gossamer.spec.options import build_spec
from gossamer.store.documents import has_text
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.errors import NotFound


def with_example(spec: CrawlSpec, campaign: Campaign, url: str) -> CrawlSpec:
    example = _learnt(campaign, url)
    others = [each for each in spec.online_analysis_config.examples if each.source != example.source]
    return build_spec(spec, (), {"like": [*others, example]})


def search_like(campaign: Campaign, url: str) -> CrawlSpec:
    """It keeps the campaign's sites and settings, and has only this page as its subject. It runs once, and now."""
    spec = campaign.crawl.spec
    once = {"refresh_every": None, "refresh_budget": None, "api_sources": None, "min_score": None}
    plain = build_spec(CrawlSpec(crawl_settings=spec.crawl_settings), spec.get_seed_urls() or [url], once)
    return with_example(plain, campaign, url)


def _learnt(campaign: Campaign, url: str) -> ExamplePreference:
    with campaign.crawl._reading() as reader:
        shard, row, capture = entry = reader.redirect_chain(look_up(reader, url))[-1]
        if not (capture and has_text(entry)):
            raise NotFound(f"This campaign has no text of {row.url} to learn a topic from.")
        page = load_page(reader.shards[shard], StoredPage(capture, row.url, 0))
        return ExamplePreference(source=row.url, terms=terms_of(page, row.url))
