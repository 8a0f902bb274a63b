"""Learns what class names and words suggest. Each domain has one vote, so no site's own names can count for much."""

from collections import Counter, defaultdict

import numpy as np

from gossamer.page.text.model.names import PAGE_KINDS, Lexicon

_LEAST_DOMAINS = (4, 4, 8)  # for names, names over prose, and words
_LEAST_DOMAINS_FOR_KIND = 16
_DOUBT = 5  # as if so many more domains had voted 0
_LEAST_SCORE = 0.03
_ADDRESS_WEIGHT = 6  # a page has few terms from its address and its declared type, and they say much
_RIDGE = 0.7


def votes_of(evidence, labels):
    """For each of a page's names and words: how much more of what it marks is main text than is usual."""
    tree, prose = evidence.tree, evidence.prose

    def on_nodes(weights, usual):
        telling = evidence.shares < 0.9
        return zip(
            evidence.names, tree.sums(weights * (labels - usual)) * telling, tree.sums(weights) * telling, strict=True
        )

    say = np.sqrt(evidence.size)
    usual = np.array([0.25 if words and words[0].endswith(":") else 0.7 for words in evidence.words])
    return (
        _means([*on_nodes(say, 0.4), *zip(evidence.inner_names, say * (labels - 0.4), say, strict=True)]),
        _means(on_nodes(prose, (prose @ labels + 1) / (prose.sum() + 2))),
        _means(zip(evidence.words, labels - usual, np.ones(len(labels)), strict=True)),
    )


def learn_lexicon(lessons):
    by_domain = defaultdict(list)
    for lesson in lessons:
        by_domain[lesson.example.domain].append(lesson)
    scores = [
        _scores([[it.votes[part] for it in site] for site in by_domain.values()], least)
        for part, least in enumerate(_LEAST_DOMAINS)
    ]
    spread = Counter(
        term for site in by_domain.values() for term in set().union(*(it.evidence.page_terms for it in site))
    )
    terms = sorted(term for term, domains in spread.items() if domains >= _LEAST_DOMAINS_FOR_KIND)
    rows = {term: row for row, term in enumerate(terms)}
    return Lexicon(*scores, rows, _page_kinds(lessons, rows))


def _means(marks):
    """Given lists of terms, each with a sum and its weight."""
    sums, weights = defaultdict(float), defaultdict(float)
    for terms, total, weight in marks:
        for term in terms if weight > 0 else ():
            sums[term] += float(total)
            weights[term] += float(weight)
    return {term: total / weights[term] for term, total in sums.items()}


def _scores(sites, least):
    sums, domains = defaultdict(float), Counter()
    for pages in sites:
        votes = (
            pages[0] if len(pages) == 1 else _means(([term], vote, 1) for page in pages for term, vote in page.items())
        )
        domains.update(votes.keys())
        for term, vote in votes.items():
            sums[term] += vote
    scores = {term: sums[term] / (count + _DOUBT) for term, count in domains.items() if count >= least}
    return {term: round(score * 256) / 256 for term, score in sorted(scores.items()) if abs(score) > _LEAST_SCORE}


def _page_kinds(lessons, rows):
    """Ridge regression from a page's terms to its kind, solved over the pages, which are fewer than the terms."""
    known = [[rows[term] for term in lesson.evidence.page_terms if term in rows] for lesson in lessons]
    emphasis = np.array([_ADDRESS_WEIGHT if term.startswith("/") else 1 for term in rows])
    pages = np.zeros((len(lessons), len(rows)))
    for page, own in zip(pages, known, strict=True):
        page[own] = emphasis[own] / np.sqrt(len(own) + 1)
    kinds = np.array([[lesson.example.kind == kind for kind in PAGE_KINDS] for lesson in lessons], float)
    solved = pages.T @ np.linalg.solve(pages @ pages.T + _RIDGE * np.eye(len(pages)), kinds)
    return np.round(solved * emphasis[:, None] * 256) / 256
