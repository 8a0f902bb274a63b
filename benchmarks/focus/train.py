"""Trains the trees that rank links, validates them by site, and writes them into the package.

Each round simulates every training topic with trees that have not seen its site, and learns from what they met.
"""

from multiprocessing import Pool
from pathlib import Path
from statistics import mean

import numpy as np
from crawls import options
from focus._lessons import play
from focus._sites import read_tasks
from forests import boost

from gossamer.focus.promise import FILE, Judge

FOLDS = 3
_LARGE = {"linux": 0, "java": 1, "cpp": 2}
_BOOSTING = {"max_bin": 31, "feature_fraction": 0.3, "lambda_l2": 20}
_LINKS = 80, _BOOSTING | {"learning_rate": 0.12, "num_leaves": 16, "min_data_in_leaf": 200}
_PAGES = 80, _BOOSTING | {"learning_rate": 0.1, "num_leaves": 10, "min_data_in_leaf": 60}
_ROUNDS_KEPT = 3
# Signs that may only ever help, or harm. Without this the trees learn the accidents of the sites that they saw.
_RISING = """anchor context near near_context label first_anchor address sense below best_source lineage source
    standing sense_standing folder heading terms_record best_word worst_word words origin_named origin_anchor
    origin_record above_anchor beside_anchor list_paid list_scores list_label list_anchors list_heat best_list
    first_list lists list_score hub_named hub_record score by_words meaning title opening links_naming back_best
    back_mean back_named back_hub likeness most_typical mean_typical promise entrance entrance_sense
    entrance_standing entrance_sense_standing label_standing origin_score hub_standing hub_score hub_entrance
    plain_score score_standing guide index beneath
    """.split()  # noqa: SIM905
_FALLING = ["list_misses", "list_tries", "first_tries", "order", "place", "steps", "level"]


def train(lessons):
    def forest(part, trees, settings):
        arrays = map(np.concatenate, zip(*(getattr(lesson, part) for lesson in lessons), strict=True))
        slopes = [(name in _RISING) - (name in _FALLING) for name in lessons[-1].names[part]]
        return boost(*arrays, trees, settings | {"monotone_constraints": slopes})

    return Judge(forest("links", *_LINKS), forest("pages", *_PAGES))


def folds_of(tasks):
    return {site: at % FOLDS for at, site in enumerate(sorted({task.site for task in tasks}))} | _LARGE


def judges_from(lessons, folds):
    """For each fold, trees that have not seen its sites."""
    others = ([lesson for lesson in lessons if folds[lesson.task.site] != fold] for fold in range(FOLDS))
    return [train(each) if each else Judge() for each in others]


def play_round(number, tasks, judges, folds):
    sites = sorted(([task for task in tasks if task.site == site] for site in folds), key=len, reverse=True)
    with Pool() as pool:
        played = pool.starmap(play, [(number, each, judges[folds[each[0].site]]) for each in sites], chunksize=1)
    return [lesson for lessons in played for lesson in lessons]


def report(number, played):
    for name, by_meaning in (("by words", False), ("with the model", True)):
        sections = (each for each in played if each.task.prefixes[0][0] != "~")
        if rates := [each.harvest for each in sections if each.way == {"by_meaning": by_meaning, "hashed": True}]:
            print(f"round {number}, {name}: {mean(rates):.3f} on {len(rates)} topics, on sites left out", flush=True)


def save(judge, path):
    parts = {
        f"{name}_{part}": array for name, forest in judge._asdict().items() for part, array in forest._asdict().items()
    }
    np.savez_compressed(path, **parts)


def main():
    given = options(__doc__, rounds=(4, "of simulating and learning"), output=(Path(str(FILE)), "the file to write"))
    tasks, lessons = read_tasks("training"), []
    folds = folds_of(tasks)
    for number in range(given.rounds):
        report(number, played := play_round(number, tasks, judges_from(lessons, folds), folds))
        lessons = [*lessons, *played][-_ROUNDS_KEPT * len(tasks) :]
    save(train(lessons), given.output)


if __name__ == "__main__":
    main()
