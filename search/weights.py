"""Every number of the ranking formula. `docs/ranking.md` shows where each one acts."""

from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from typing import NamedTuple, TypeAlias

from crawler.base.errors import InlinkError


class Weights(NamedTuple):
    """Those that `benchmarks.fit` names are fitted. The others are set by hand."""

    # The first pass, BM25F: what an occurrence counts for beside one in the body, and what a vote does.
    title: float = 22.0
    url: float = 8.0
    listing: float = 0.3  # in a line that is only a link, or in text that a reader does not see at first
    anchor: float = 1.1
    k1: float = 7.5  # the higher, the longer repetition keeps paying
    b: float = 0.75  # how far a field's length counts against it
    consensus: float = 1.0  # for being called by all the query's words on many trusted pages
    link: float = 0.1  # the most that the link prior adds. It fades as the query becomes a question
    tfidf_link: float = 0.05  # the same, under that model

    # The query.
    inflection: float = 0.75  # another form of a word, beside the word as typed
    part: float = 0.25  # a word within a longer name
    stop_word: float = 0.1  # fades as the query becomes a question
    rarity_power: float = 0.2  # of idf, for a name. It grows as the query becomes a question
    question_words: float = 5.0  # after the first, that make a query half a question

    # The second pass: the most that each signal adds, where the best page has 1 from the first.
    whole_name: float = 0.6
    whole_anchor: float = 1.7
    section: float = 1.2  # fades as the query becomes a question
    passage: float = 1.0  # grows as it does
    opening: float = 2.0  # likewise
    context: float = 1.1  # trebles as it does
    proximity: float = 0.45

    # Meaning, in an index that has vectors: what each signal adds for a nearness of 1 to a long question.
    meaning: float = 7.0
    meaning_opening: float = 1.5
    meaning_context: float = 1.6
    meaning_brief: float = 0.5  # the share of those that a single word gets

    # These two are in the order of `indexer.format.fields.Field`. Anchors are 0: they count by their votes.

    @property
    def of_own_fields(self) -> tuple[float, ...]:
        # A fragment is not seen on the page: it can pick a section, but not make a page match.
        return self.title, 1, self.url, 0, 0, 1, self.listing, TEMPLATE, self.listing

    @property
    def within_section(self) -> tuple[float, ...]:
        return *[SECTION_NAME] * 4, 0, 1, self.listing, TEMPLATE, self.listing


# The shapes of the curves, and the reach of each signal.
HALF = 0.5  # the frequency that earns half of a second-pass signal
VOTES_HALF = 0.2  # the same for the votes of a link that names a page
SECTION_HALF = 1.5  # the same for a whole section
PROXIMITY_HALF = 0.1  # the same for proximity: once is nearly enough
PRIOR_HALF = 0.1  # the same for the link prior
CREDIT_HALF = 0.005  # the anchor weight at which a page's links count half, as context
CONSENSUS_HALF = 5.5  # the same for consensus
TEXT_CEILING = 60.0  # the most that a page's own text can count for. Votes have no ceiling
TEMPLATE = 0.01  # what an occurrence in the template counts for
SECTION_NAME = 3.0  # the same in a section's heading or id, for that section's score
RARITY_GROWTH = 0.6  # of `rarity_power`, for a long question
REPEAT_POWER = 0.75  # of the number of times that a query has a word
QUERY_SHARE_POWER, NAME_SHARE_POWER = 3, 0.7  # see `name_likeness`
SECTION_WORDS = 100  # into a section, where a word counts half
OPENING_WORDS = 33  # into a page, where it counts 1 / e
CONTEXT_WORDS = 4  # from the middle of a link's context, where it counts half
PASSAGE_WORDS = 70
PROXIMITY_WORDS = 6  # words that are further apart earn nothing for it
MISSING_WORD, COVERAGE_FADE = 0.9, 16  # see `BM25F.coverage`
RERANKED, RERANKED_STEPS = 30, 6  # see `Scoring.reranked`
ABOUT_NAME, ABOUT_PASSAGE, ABOUT_PROXIMITY, ABOUT_COVERAGE = 0.25, 0.7, 0.7, 0.95  # see `Reach`
NAMED_SOURCE = 3.0  # times the score of its pages

# The same for meaning.
NEAREST = 20  # pages that it brings to the second pass
CHANCE, CHANCE_GROWTH = 0.25, 0.009  # the nearness that they must have: this, and that times ln(passages)
NEAR_ENOUGH = 0.7  # and the share of the nearest page's
FAINT = 0.15  # the nearness from which a page earns anything
LEAST_WORDED = 0.3  # see `Meaning.parts`
VOUCHING_PASSAGES, VOUCHING_FADE = 50, 0.08  # how many vouch; how far behind the nearest one counts 1 / e
ABOUT_NEARNESS = 0.8  # of the nearest page's; see `Reach`


DEFAULT_WEIGHTS = Weights()
WeightChanges: TypeAlias = Weights | Mapping[str, float] | None


def checked_weights(weights: WeightChanges) -> Weights:
    """The defaults with these changes, or these very weights, if they make sense."""
    if not weights:
        return DEFAULT_WEIGHTS
    if not isinstance(weights, Weights):
        if unknown := [name for name in weights if name not in Weights._fields]:
            raise InlinkError(f"there is no weight {unknown[0]!r}; choose from {', '.join(Weights._fields)}")
        weights = DEFAULT_WEIGHTS._replace(**weights)
    return _within_range(weights)


@lru_cache(maxsize=16)
def _within_range(weights: Weights) -> Weights:
    for name, value in weights._asdict().items():
        if name in ("b", "rarity_power"):
            least, most, wanted = 0.0, 1.0, "from 0 to 1"
        elif name in ("k1", "question_words"):
            least, most, wanted = 1e-6, 1e6, "above 0, up to a million"
        else:
            least, most, wanted = 0.0, 1e6, "from 0 to a million"
        if not (isinstance(value, Real) and least <= float(value) <= most):
            raise InlinkError(f"the weight {name} must be {wanted}, not {value!r}")
    return weights
