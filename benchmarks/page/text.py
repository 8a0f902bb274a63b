"""Scores main text by five-fold cross-validation, grouped by domain, on two public sets of labelled pages.

Each page goes through `read_text` with a model whose lexicon and trees have seen no page of its domain.
WCXB is scored by the mean F1 of bags of words, and the articles by four-word shingles, as their makers do.
"""

from statistics import mean
from unittest.mock import patch

from crawls import options
from measure import check, table
from page._sets import DATA_OPTION, FOLDS, articles, page_types, shingle_scores, word_f1
from page._training import lessons_of, train

from gossamer.page.text.main_text import read_text
from gossamer.page.text.model import weights

PUBLISHED = {"article": 0.932, "documentation": 0.932, "service": 0.844, "forum": 0.808}
PUBLISHED |= {"collection": 0.716, "listing": 0.710, "product": 0.641, "all": 0.859}


def cross_validated(examples, salt):
    lessons, texts = lessons_of(examples), {}
    for fold in range(FOLDS):
        model = train([lesson for lesson in lessons if lesson.example.fold(salt) != fold])
        with patch.object(weights, "trained_model", lambda model=model: model):
            texts |= {example: read_text(example.page()).text for example in examples if example.fold(salt) == fold}
    return texts


def main():
    given = options(__doc__, data=DATA_OPTION, salt=("", "any text, to deal the domains into other folds"))
    pages, news = page_types(given.data), articles(given.data)
    texts = cross_validated(pages + news, given.salt)
    scores = {kind: [word_f1(texts[it], it.text) for it in pages if kind in (it.kind, "all")] for kind in PUBLISHED}
    f1 = {kind: mean(found) for kind, found in scores.items()}
    poor = {kind: mean(score < 0.3 for score in found) for kind, found in scores.items()}
    table(
        [
            {
                "": kind,
                "pages": len(scores[kind]),
                "F1": f"{f1[kind]:.3f}",
                "best published": f"{best:.3f}",
                "below 0.3": f"{poor[kind]:.1%}",
            }
            for kind, best in PUBLISHED.items()
        ]
    )
    on_news = shingle_scores([texts[it] for it in news], [it.text for it in news])
    table([{"": "articles", "pages": len(news), **{name: f"{value:.3f}" for name, value in on_news.items()}}])
    print(f"Pages with a labelled text and none of ours: {sum(bool(it.text) and not texts[it] for it in pages)}")
    check(
        {
            "F1 is at least 0.87": f1["all"] >= 0.87,
            "no type is more than 0.01 below its best published": all(f1[k] >= b - 0.01 for k, b in PUBLISHED.items()),
            "under 4% of pages are below 0.3": poor["all"] < 0.04,
            "the articles' F1 is at least 0.97": on_news["F1"] >= 0.97,
        }
    )


if __name__ == "__main__":
    main()
