"""What a page says of itself and its parts, and whether that is enough to tell its text."""

from gossamer.page.applications import kinds_in_url, reference_tool
from gossamer.page.json_ld import Thing, types_of
from gossamer.page.layout.classes import with_classes
from gossamer.page.layout.walk import Layout
from gossamer.page.page import Page
from gossamer.page.text.zones import SENTENCE, Zone, is_link, prose_sizes, zones_of

_TYPES = {
    "article": "Article NewsArticle BlogPosting ReportageNewsArticle OpinionNewsArticle AnalysisNewsArticle",
    "thread": "DiscussionForumPosting QAPage",
    "product": "Product ProductGroup",
    "list": "ItemList CollectionPage OfferCatalog SearchResultsPage",
    "business": "Service LocalBusiness ProfessionalService SoftwareApplication",
    "questions": "FAQPage",
}
_KINDS_BY_TYPE = {name.lower(): kind for kind, names in _TYPES.items() for name in names.split()}
_ARTICLE_MARK, _ARTICLE_CLASSES = "meta[property='article:published_time']", frozenset({"hentry", "h-entry"})
KINDS = (*_TYPES, "blog", "news", "forum", "wiki", "shop", "docs")
# A page with no more distinct classes on its blocks has hardly any design. Posts come with more around them.
_PLAIN, _PLAIN_THREAD = 20, 10
_MAX_JUDGED = 20_000  # blocks


class Signs:
    """What a page's markup says of the page and its parts."""

    def __init__(self, page: Page, layout: Layout, things: list[Thing]) -> None:
        self.page, self.layout, self.things = page, layout, things
        self.links = list(map(is_link, layout.blocks))
        self.prose = prose_sizes(layout.blocks, self.links)
        self.zones, self.kinds = zones_of(layout, self.prose), _kinds_of(page, layout, things)
        self.is_thread = "thread" in self.kinds or self._is_all_comments()
        self.made_by = None if self.is_thread else reference_tool(page.document)
        self.is_manual = self.made_by is not None

    @property
    def settle_it(self) -> bool:
        if self.is_manual or not 0 < len(self.layout.blocks) <= _MAX_JUDGED:
            return True
        classes = {region.element.attr("class") for region in self.layout.regions}
        return len(classes) <= (_PLAIN_THREAD if self.kinds & {"thread", "forum"} else _PLAIN)

    def _is_all_comments(self) -> bool:
        pairs = zip(self.prose, self.zones, strict=True)
        return Zone.COMMENTS in self.zones and sum(size for size, zone in pairs if zone is Zone.BODY) < SENTENCE


def _kinds_of(page: Page, layout: Layout, things: list[Thing]) -> set[str]:
    """Those of KINDS that its structured data, its Open Graph type and its address suggest."""
    document = page.document
    names = [name for thing in things for name in types_of(thing)]
    for element in document.select("[itemtype], meta[property='og:type']")[:100]:
        names.append((element.attr("itemtype") or element.attr("content") or "").rpartition("/")[2])
    kinds = {kind for name in names if (kind := _KINDS_BY_TYPE.get(name.lower()))} | set(kinds_in_url(page.url))
    is_article = document.select_one(_ARTICLE_MARK) or with_classes(document, layout.classes, _ARTICLE_CLASSES)
    return kinds | {"article"} if is_article else kinds
