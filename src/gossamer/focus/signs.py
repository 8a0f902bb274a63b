"""The numbers that a link, and a fetched page, are judged by. The trees are trained on exactly these."""

import numpy as np

from gossamer.focus.atlas import ABOVE, AFTER, BEFORE, ORIGIN, Sight
from gossamer.focus.columns import Column, Slots
from gossamer.focus.outline import Outline
from gossamer.focus.subjects import Match
from gossamer.focus.trail import Trail

Signs = dict[str, Column | float]


def signs_of_links(trail: Trail, slots: Slots) -> Signs:
    atlas = trail.atlas
    marks, clues = atlas.marks.at(slots), trail.clues.at(slots)
    kinds = trail.kinds.take(atlas.kinds[slots].T, axis=0)
    tries, paid = kinds[..., 0], kinds[..., 1]
    terms_tries, terms_paid, terms_links = trail.by_terms[terms := trail.terms[slots]].T
    usual = trail.found / (trail.pages + 2)
    lift = (paid - usual * tries) / (tries + 2)  # how much better than the crawl as a whole
    return {
        **marks.by_name(),
        **clues.by_name(),
        "source": clues.sources / np.maximum(marks.mentions, 1),
        "ubiquity": marks.mentions / (atlas.pages + 1),
        "cited": clues.sources / (trail.found + 1),
        "standing": clues.anchor / (trail.best_anchor + 0.01),
        "sense_standing": clues.sense / (trail.best_sense + 0.01),
        "entrance_standing": clues.entrance / (trail.best_entrance + 0.01),
        "entrance_sense_standing": clues.entrance_sense / (trail.best_entrance_sense + 0.01),
        "label_standing": clues.label / (trail.best_anchor + 0.01),
        "folder": paid[0] / (tries[0] + 1),
        "folder_tries": tries[0],
        "heading": lift[1],
        "first_term": terms & 1,
        "terms_record": (terms_paid + 0.5) / (terms_tries + 1),
        "terms_tries": terms_tries,
        "terms_links": terms_links,
        "best_word": lift[2:].max(axis=0),
        "worst_word": lift[2:].min(axis=0),
        "words": paid[2:].sum(axis=0) / (tries[2:].sum(axis=0) + 1),
        **_of_ties(trail, slots),
        **_of_lists(trail, slots),
        **_of_progress(trail),
    }


def _of_progress(trail: Trail) -> Signs:
    """Until a crawl has found something convincing, guides and indexes are worth a survey."""
    return {
        "pages": trail.pages,
        "found": trail.found,
        "convincing": trail.convincing,
        "lately": trail.lately,
        "lately_score": trail.lately_score,
        "best_page": trail.best_page,
        "best_title": trail.best_title,
        "namings": trail.namings,
        "is_entity": trail.interest.is_entity,
        "has_meaning": trail.interest.has_meaning,
    }


def _of_ties(trail: Trail, slots: Slots) -> Signs:
    """The page that led to it, the entry that it is nested under, and the links on either side."""
    ties = trail.atlas.ties[slots]
    outcomes, clues = trail.outcomes.at(ties), trail.clues.at(ties)
    relevance = np.where(trail.atlas.fetched[ties.T], outcomes.relevance, np.float32(-1))
    return {
        "origin": relevance[ORIGIN],
        "origin_named": outcomes.named[ORIGIN],
        "origin_anchor": clues.anchor[ORIGIN],
        "origin_record": outcomes.paid[ORIGIN] / (outcomes.tries[ORIGIN] + 1),
        "origin_tries": outcomes.tries[ORIGIN],
        "origin_returns": outcomes.returns[ORIGIN] / (outcomes.tries[ORIGIN] + 1),
        "origin_score": outcomes.score[ORIGIN],
        "origin_links": outcomes.links[ORIGIN],
        "above": relevance[ABOVE],
        "above_anchor": np.maximum(clues.anchor[ABOVE], clues.label[ABOVE]),
        "beside": np.maximum(relevance[BEFORE], relevance[AFTER]),
        "beside_anchor": clues.anchor[BEFORE] + clues.anchor[AFTER],
    }


def _of_lists(trail: Trail, slots: Slots) -> Signs:
    """The lists that hold it: the first, the best, and all together."""
    atlas, numbers = trail.atlas, trail.atlas.held_by[slots]
    records, hubs = trail.lists.at(numbers), trail.outcomes.at(atlas.owners[numbers])
    expected = (records.paid + records.heat + 0.5 * records.anchors) / (records.tries + 2)
    best = numbers[np.arange(len(slots)), expected.argmax(axis=0)]
    weights = 1 / (records.tries + 3)  # a long list says no more than a short one
    return {
        **atlas.lists.at(best).by_name("list_"),
        **trail.lists.at(best).by_name("list_"),
        "best_list": expected.max(axis=0),
        "first_list": expected[0],
        "first_tries": records.tries[0],
        "first_size": atlas.lists.size[numbers[:, 0]],
        "lists": (weights * records.paid).sum(axis=0) / ((weights * records.tries).sum(axis=0) + 0.1),
        "list_score": (weights * records.scores).sum(axis=0) / ((weights * records.tries).sum(axis=0) + 0.1),
        "list_misses": (weights * (records.tries - records.paid)).max(axis=0),
        "first_opened": records.opened[0] / (records.tries[0] + 1),
        "hub_named": hubs.named.max(axis=0),
        "hub_standing": hubs.named.max(axis=0) / (trail.best_title + 0.01),
        "hub_score": hubs.score.max(axis=0),
        "hub_entrance": hubs.entrance.max(axis=0) / (trail.best_entrance + 0.01),
        "hub_record": (hubs.paid / (hubs.tries + 2)).max(axis=0),
    }


def signs_of_page(trail: Trail, sight: Sight, outline: Outline, match: Match) -> Signs:
    """Its text, the links that led to it, and its section: what it links up and back to, and whom it links like."""
    atlas, interest, targets = trail.atlas, trail.interest, sight.targets
    back = targets[atlas.fetched[targets]]
    hubs, ups = trail.outcomes.at(back), [slot for url in outline.ups if (slot := atlas.slots.get(url))]
    ups = [slot for slot in ups if slot != sight.slot]
    origin = atlas.ties[sight.slot, ORIGIN]
    # A link is typical of the subject if its pages have it more often than the other pages do.
    sources, mentions = trail.clues.sources[atlas.used], atlas.marks.mentions[atlas.used].copy()
    mentions[targets] -= 1
    typical = sources / (trail.found + 1) - (mentions - sources) / max(atlas.pages - trail.found, 1)
    own, typical = typical[targets], np.maximum(typical, 0)
    anchors = trail.clues.anchor[targets]
    lists = trail.lists.cells[atlas.held_by[sight.slot], :2].tolist()
    return {
        **atlas.marks.row(sight.slot),
        **trail.clues.row(sight.slot),
        **_of_progress(trail),
        "promise": trail.promise[sight.slot],
        "best_list": max(paid / (tries + 1) for tries, paid in lists),
        "origin": trail.outcomes.relevance[origin],
        "origin_named": trail.outcomes.named[origin],
        "entrance_standing": trail.clues.entrance[sight.slot] / (trail.best_entrance + 0.01),
        "entrance_sense_standing": trail.clues.entrance_sense[sight.slot] / (trail.best_entrance_sense + 0.01),
        "score": match.telling,
        "plain_score": match.score,
        "score_standing": match.telling / (trail.best_page + 0.01),
        "by_words": match.words,
        "meaning": match.meaning,
        "title": interest.in_words(outline.title),
        "breadcrumbs": interest.in_words(outline.trail) if outline.trail else -1,
        "opening": interest.in_words(outline.text[:200]),
        "text_length": len(outline.text),
        "links": len(targets),
        "novelty": sight.new / (len(targets) or 1),
        "links_naming": float(anchors.sum()) / (len(targets) + 1),
        "links_naming_best": float(anchors.max(initial=0)),
        "up": float(trail.outcomes.relevance[ups].max()) if atlas.fetched[ups].any() else -1,
        "up_anchor": float(trail.clues.anchor[ups].max(initial=-1)),
        "up_sense": float(trail.clues.sense[ups].max(initial=-1)),
        "up_typical": float(typical[ups].max(initial=-1)),
        "back_to_origin": origin in back,
        "back_best": float(hubs.relevance.max(initial=0)),
        "back_mean": float(hubs.relevance.sum()) / (len(back) + 0.1),
        "back_named": float(hubs.named.max(initial=0)) - trail.best_title,
        "back_hub": float((hubs.relevance * hubs.paid).max(initial=0)) / (trail.found + 1),
        "likeness": float(np.square(typical[targets]).sum() / (typical @ typical + 0.01)),
        "most_typical": float(own.max(initial=0)),
        "least_typical": float(own.min(initial=0)),
        "mean_typical": float(own.sum()) / (len(own) + 1),
    }
