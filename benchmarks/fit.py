"""Fits the ranking's weights to judged sites, scores each site while it is left out, and ablates each signal.

    python -m benchmarks.fit [FOLDER] [--semantic]

The ranker is a black box here. Each round nudges every weight, notes how each candidate's score moves, and
solves for the best weights of that linear picture under a listwise softmax loss: Gauss-Newton, on the
logarithms of the weights. A site's own weights are one more such step, from the last picture, on the other
sites' queries alone. Every figure that is printed comes from real searches.

With --semantic, the weights of meaning are then fitted on top of those, which a plain index shares. A site
is left out of both fits.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.judged import SHORT_SETS, JudgedSite, Scores, judged_sites, means_table, sets_table
from crawler.base.arrays import Array, offsets
from search.query.parser import Clause
from search.scoring.models import DEFAULT_MODEL, ranking_for
from search.weights import DEFAULT_WEIGHTS, Weights

# The fit starts from these, and is drawn back to them. They are not the defaults, which have seen every site.
START = {"title": 30, "anchor": 1, "k1": 10, "rarity_power": 0.5, "question_words": 5, "link": 0.1}
START |= dict.fromkeys(
    ["whole_name", "whole_anchor", "section", "passage", "proximity", "opening", "context"], 1
)
SIGNALS = [name for name in START if name not in ("k1", "rarity_power", "question_words")]
MEANING_START = {"meaning": 9, "meaning_opening": 2, "meaning_context": 2, "meaning_brief": 0.3}

_GROUP_WEIGHTS = {"names": 1.0, "topic": 0.6, "typo": 0.1, "questions": 2.0}
_ROUNDS = 2
_NUDGE = 0.01
_SHARPNESS = 6.0  # of the softmax, to start with
_PULL = 0.01  # towards the start
_STRIDE = 0.7  # as far as a linear picture is believed
_TEMPER = 0.3  # the loss is (1 - p ^ this) / this: near to -ln p, but a hopeless query cannot outshout others


@dataclass(frozen=True)
class Picture:
    """The candidates of every query that has a right answer among them, one query after another."""

    bounds: Array
    is_relevant: Array
    scores: Array
    slopes: Array  # by candidate and weight: d score / d ln weight
    site: Array  # of each query
    importance: Array


class Fit:
    def __init__(self, sites: list[JudgedSite], start: dict[str, float], words: "Fit | None" = None) -> None:
        """Given the fit of the `words`, this is one of meaning."""
        self._words = words
        self._sites, self._names, self._start = sites, list(start), np.array(list(start.values()))
        self._shift = np.zeros(len(start) + 1)  # ln(weight / start), and last that of the sharpness
        for number in range(_ROUNDS + 1):
            print(f"round {number + 1} of {_ROUNDS + 1}", file=sys.stderr)
            self._picture = self._look()
            if number < _ROUNDS:
                self._shift = self._solve()
        self.weights = self._weights(self._shift)

    def left_out(self, without: Collection[str] = (), **options: object) -> Scores:
        """Each site's scores under weights that are fitted to the others, with some held at 0."""
        scores: Scores = {}
        for number, site in enumerate(self._sites):
            weights = self._weights_without(number, without)._replace(**dict.fromkeys(without, 0.0))
            scores |= site.own_scores(weights=weights, semantic=bool(self._words), **options)
        return scores

    def _weights_without(self, site: int, without: Collection[str] = ()) -> Weights:
        return self._weights(self._solve(site, without), self._words and self._words._weights_without(site))

    def _weights(self, shift: Array, others: Weights | None = None) -> Weights:
        values = (self._start * np.exp(shift[:-1])).tolist()
        others = others or (self._words.weights if self._words else DEFAULT_WEIGHTS)
        return others._replace(**dict(zip(self._names, values, strict=True)))

    def _look(self) -> Picture:
        nudges = np.vstack([np.zeros(len(self._shift)), _NUDGE * np.eye(len(self._shift))[:-1]])
        variants = [self._weights(self._shift + nudge) for nudge in nudges]
        sizes = Counter(_group(name) for site in self._sites for name in site.sets)
        rows, semantic = [], bool(self._words)
        for number, site in enumerate(self._sites):
            for name, queries in site.sets.items():
                importance = _GROUP_WEIGHTS[_group(name)] / sizes[_group(name)] / len(queries)
                parsed = [
                    site.engine.understand(query.text, semantic=semantic)[0].clauses for query in queries
                ]
                candidates = [_candidates(site, parsed, each, semantic) for each in variants]
                for query, here, *nudged in zip(queries, *candidates, strict=True):
                    if not query.relevant.isdisjoint(here):
                        moved = [
                            [each.get(page, score) - score for each in nudged] for page, score in here.items()
                        ]
                        relevant = [page in query.relevant for page in here]
                        rows.append((relevant, list(here.values()), moved, number, importance))
        relevant, scores, moved, site_numbers, importances = zip(*rows, strict=True)
        slopes = np.concatenate(moved) / _NUDGE
        # A nudge that changes which pages get a second pass makes a jump, which is no slope.
        slopes[np.abs(slopes) > 1 + np.concatenate(scores)[:, None]] = 0
        return Picture(
            offsets(list(map(len, scores))),
            np.concatenate(relevant),
            np.concatenate(scores),
            slopes,
            np.array(site_numbers),
            np.array(importances),
        )

    def _solve(self, left_out: int | None = None, without: Collection[str] = ()) -> Array:
        picture, sharpness = self._picture, _SHARPNESS * np.exp(self._shift[-1])
        dropped = np.array([*(name in without for name in self._names), False])
        slopes = sharpness * np.column_stack([picture.slopes, picture.scores])
        scores = sharpness * picture.scores - slopes @ dropped  # a signal's slope is all that it gives
        importance = picture.importance * (picture.site != left_out)

        def objective(step: Array) -> tuple[float, Array]:
            loss, gradient = _loss(scores + slopes @ step, picture, importance)
            shift = self._shift + step
            return loss + _PULL * shift @ shift, gradient @ slopes + 2 * _PULL * shift

        limits = [(0, 0) if is_dropped else (-_STRIDE, _STRIDE) for is_dropped in dropped]
        return self._shift + minimize(objective, np.zeros(len(limits)), jac=True, bounds=limits).x


def _group(name: str) -> str:
    return name if name in SHORT_SETS else "questions"


def _candidates(
    site: JudgedSite, queries: list[list[Clause]], weights: Weights, semantic: bool
) -> Iterator[dict[int, float]]:
    """For each query, the pages that get a second pass, with their scores."""
    ranking = ranking_for(DEFAULT_MODEL, weights, anchors=True, pagerank=True, semantic=semantic)
    for clauses in queries:
        second = site.engine.ranker.rank(clauses, ranking, 0).second_pass
        yield dict(zip(second.pages.tolist(), second.scores.tolist(), strict=True)) if second else {}


def _loss(scores: Array, picture: Picture, importance: Array) -> tuple[float, Array]:
    """The loss and its gradient, where p is the softmax's chance of picking a relevant page."""
    starts, sizes = picture.bounds[:-1], np.diff(picture.bounds)
    odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    good = odds * picture.is_relevant
    total, right = np.add.reduceat(odds, starts), np.add.reduceat(good, starts)
    tempered = importance * (right / total) ** _TEMPER
    gradient = odds * (tempered / total).repeat(sizes) - good * (tempered / right).repeat(sizes)
    return float((importance - tempered).sum() / _TEMPER), gradient


def _fit_words(sites: list[JudgedSite]) -> None:
    fit = Fit(sites, START)
    print("Fitted to all sites:", ", ".join(f"{name}={getattr(fit.weights, name):.3g}" for name in START))
    rows = {"left out": fit.left_out(), "text only": fit.left_out(anchors=False, pagerank=False)}
    print(f"\n{sets_table(sites, rows)}\n")
    rows |= {f"without {signal}": fit.left_out([signal]) for signal in SIGNALS}
    print(means_table(rows, "each site left out"))


def _fit_meaning(sites: list[JudgedSite]) -> None:
    from benchmarks.hybrid import hybrid_scores

    words = Fit(sites, START)
    fit = Fit(sites, MEANING_START, words)
    print(
        "Fitted to all sites:",
        ", ".join(f"{name}={getattr(fit.weights, name):.3g}" for name in MEANING_START),
    )
    rows = {"left out": fit.left_out(), "--no-semantic": words.left_out()}
    print(f"\n{sets_table(sites, rows)}\n")
    rows |= {f"without {signal}": fit.left_out([signal]) for signal in MEANING_START}
    print(means_table(rows | hybrid_scores(sites), "each site left out"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="of judged sites (default: fetch some)")
    parser.add_argument("--semantic", action="store_true", help="fit the weights of meaning")
    options = parser.parse_args()
    sites = judged_sites(options.folder, semantic=options.semantic or None)
    (_fit_meaning if options.semantic else _fit_words)(sites)


if __name__ == "__main__":
    main()
