"""Every weight of the ranking formula. `docs/ranking.md` shows where each one acts."""

from collections.abc import Mapping
from functools import lru_cache
from numbers import Real
from typing import NamedTuple, TypeAlias

from crawler.base.errors import InlinkError


class Weights(NamedTuple):
    # What one occurrence counts for in each field; for anchors, one vote.
    title: float = 36.0
    heading: float = 0.5
    url: float = 8.0
    anchor: float = 2.0
    body: float = 1.0
    listing: float = 0.3
    template: float = 0.01
    unseen: float = 0.3

    # BM25F. The higher `k1`, the longer repetition keeps paying; `*_b` is the length normalisation.
    k1: float = 24.0
    name_b: float = 0.65
    body_b: float = 0.62
    rarity_power: float = 0.62  # of idf. Below 1, having all the words counts for more than having the rarest
    presence: float = 0.067  # for having a word at all, however long the page
    text_ceiling: float = 60.0  # the most that a page's own text can count for. Anchors have no ceiling

    # Other forms of a query word, beside the word as typed.
    inflection: float = 0.75
    inside_name: float = 0.25  # "cache" in SHOP_CACHE_LIMIT

    # Terms that a query implies, beside the words in it.
    part: float = 0.28  # "shop", "cache" and "limit"
    pair: float = 1.2  # "os.path"
    stop_word: float = 0.1

    # Many trusted pages call a page by all the query's words: worth more than anything it can say itself.
    consensus: float = 1.6
    consensus_votes: float = 5.5  # that earn half of it

    # The best section's own BM25 score.
    section: float = 0.25
    section_heading: float = 2.0
    section_fragment: float = 2.5
    section_k1: float = 2.4
    section_b: float = 0.2

    # A name that equals the query. A partial match earns the share of the query that it has, times
    # the share of the name that this is, each raised to its power.
    whole_title: float = 0.1
    whole_top_heading: float = 0.55  # the page's own h1
    whole_heading: float = 0.4
    whole_fragment: float = 0.15
    whole_anchor: float = 0.42
    whole_anchor_votes: float = 0.6  # that earn half of it
    query_share_power: float = 10.0
    name_share_power: float = 1.2

    proximity: float = 0.19
    proximity_k1: float = 0.64

    # The link term's upper bound under each model, and the standing that earns half of it.
    link: float = 0.07
    tfidf_link: float = 0.05
    link_standing: float = 0.1

    # Links from the query's other best pages: at most this part of the best score.
    cited: float = 0.19

    # These three are in the order of `indexer.format.fields.Field`. Anchors are 0: they count by their votes.

    @property
    def of_own_fields(self) -> tuple[float, ...]:
        # A fragment is not seen on the page: it can pick a section, but not make a page match.
        return self.title, self.heading, self.url, 0, 0, self.body, self.listing, self.template, self.unseen

    @property
    def within_section(self) -> tuple[float, ...]:
        heading, address = self.section_heading, self.section_fragment
        return heading, heading, address, address, 0, self.body, self.listing, self.template, self.unseen

    @property
    def of_whole_names(self) -> tuple[float, ...]:
        return self.whole_title, self.whole_heading, 0.0, self.whole_fragment, 0.0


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
        if name.endswith("_b"):
            least, most, wanted = 0.0, 1.0, "from 0 to 1"
        elif name.endswith(("k1", "_ceiling", "_votes", "_standing")):
            least, most, wanted = 1e-6, 1e6, "above 0, up to a million"
        elif name.endswith("_power"):
            least = float(name == "query_share_power")
            most, wanted = 20.0, f"from {least:g} to 20"
        else:
            least, most, wanted = 0.0, 1e6, "from 0 to a million"
        if not (isinstance(value, Real) and least <= float(value) <= most):
            raise InlinkError(f"the weight {name} must be {wanted}, not {value!r}")
    return weights
