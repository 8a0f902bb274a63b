"""What kind of site a page belongs to, from its generator tag, its structured data and its structure."""

import re
from collections import Counter
from typing import NamedTuple, cast
from urllib.parse import urlsplit

from turbohtml import Document

KINDS = ("blog", "news", "forum", "wiki", "shop", "docs", "social")


class Application(NamedTuple):
    kind: str
    software: str | None = None


def _by_name(**names: str) -> dict[str, str]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


_SOFTWARE = _by_name(
    wiki="mediawiki dokuwiki moinmoin pmwiki xwiki foswiki twiki tiddlywiki ikiwiki confluence wiki.js",
    forum="discourse phpbb vbulletin xenforo mybb flarum nodebb fluxbb punbb invision vanilla smf",
    shop="woocommerce shopify prestashop magento opencart shopware bigcommerce oscommerce",
    docs="sphinx docutils mkdocs docusaurus doxygen javadoc rustdoc docbook gitbook antora mdbook vitepress publican "
    "asciidoctor asciidoc starlight pdoc typedoc docfx",
    social="mastodon pleroma akkoma misskey friendica pixelfed lemmy buddypress humhub elgg",
    blog="wordpress ghost blogger substack typepad serendipity textpattern dotclear pelican hexo writefreely",
)
_SCHEMA_TYPES = _by_name(
    news="NewsArticle ReportageNewsArticle AnalysisNewsArticle OpinionNewsArticle NewsMediaOrganization "
    "LiveBlogPosting",
    blog="Blog BlogPosting",
    forum="DiscussionForumPosting QAPage",
    shop="Product ProductGroup Offer AggregateOffer OnlineStore OfferCatalog",
    docs="TechArticle APIReference",
    social="SocialMediaPosting ProfilePage",
)
_URL_WORDS = _by_name(
    blog="blog blogs weblog",
    news="news nachrichten noticias actualites",
    forum="forum forums viewtopic showthread discuss",
    wiki="wiki",
    shop="shop store products product",
    docs="docs doc documentation manual",
)
# Words of ids and classes, which themes and engines keep even when the generator tag is switched off.
_MARKUP = _by_name(
    wiki="mw-content-text mw-body dokuwiki dokuwiki__content ca-history wikitext wikipage",
    forum="phpbb postbody topiclist forumlist threadlist postbit topic-list bbp-forums structItem--thread",
    shop="add-to-cart add_to_cart_button addtocart product-price product-form minicart woocommerce-page",
    docs="sphinxsidebar rst-content md-content theme-doc-markdown navheader refentry headerlink docnav",
    social="mastodon activity-stream h-feed-timeline follow-button",
    blog="hentry h-entry blogroll post-meta entry-meta commentform blog-post",
    news="dateline breaking-news article-byline newsticker standfirst",
)
_MANUAL_MARKS = ", ".join(f".{name}" for name, kind in _MARKUP.items() if kind == "docs")
_TYPE = re.compile(r'"@type"\s*:\s*(\[[^\]]{0,200}\]|"[^"]{0,80}")')
_WORD = re.compile(r"[A-Za-z]+(?:\.js)?")
_ENOUGH = 2


def detect_application(document: Document, url: str) -> Application | None:
    """The kind with the most signs. General publishing software counts for less than what a page says of itself."""
    votes: Counter[str] = Counter()
    software = _generators(document)
    for kind in {_SOFTWARE[name] for name in software}:
        votes[kind] += 3 if kind == "blog" else 6
    if not votes or "blog" in votes:
        votes.update({kind: 4 if kind == "blog" else 7 for kind in _declared_kinds(document)})
    if max(votes.values(), default=0) < 6:
        votes.update(dict.fromkeys(_marked_kinds(document), 2))
        votes.update(dict.fromkeys(kinds_in_url(url), 2))
    kind, count = max(sorted(votes.items()), key=lambda vote: vote[1], default=("", 0))
    if count < _ENOUGH:
        return None
    return Application(kind, next((name for name in software if _SOFTWARE[name] == kind), next(iter(software), None)))


def reference_tool(document: Document) -> str | None:
    """The kind of tool that made the page, if that is "wiki" or "docs"."""
    made_by = {_SOFTWARE[name] for name in _generators(document)}
    return "wiki" if "wiki" in made_by else "docs" if "docs" in made_by or document.select_one(_MANUAL_MARKS) else None


def kind_of_software(name: str) -> str | None:
    return _SOFTWARE.get(name.lower())


def kinds_in_url(url: str) -> list[str]:
    """What the first label of the host and the first part of the path suggest."""
    parts = urlsplit(url)
    words = (parts.netloc.partition(".")[0], parts.path[1:].partition("/")[0].partition(".")[0].lower())
    return [_URL_WORDS[word] for word in words if word in _URL_WORDS]


def _generators(document: Document) -> list[str]:
    tags = document.select('meta[name="generator" i], meta[name="application-name" i]')
    words = (word.lower() for tag in tags for word in _WORD.findall(tag.attr("content") or "")[:4])
    return [word for word in words if word in _SOFTWARE]


def _declared_kinds(document: Document) -> set[str]:
    declared = []
    for element in document.select('script[type="application/ld+json" i], [itemtype], meta[property="og:type"]'):
        if element.tag == "script":
            declared += _TYPE.findall(element.text)
        else:
            declared.append(element.attr("itemtype") or (element.attr("content") or "").capitalize())
    return {_SCHEMA_TYPES[word] for word in _WORD.findall(" ".join(declared)) if word in _SCHEMA_TYPES}


def _marked_kinds(document: Document) -> set[str]:
    names = cast("list[str]", document.xpath("//@class")) + cast("list[str]", document.xpath("//@id"))
    return {_MARKUP[word] for word in _MARKUP.keys() & " ".join(names).split()}
