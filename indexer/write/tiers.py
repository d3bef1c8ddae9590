"""What lets a search skip postings: the best of each long list, and a ceiling on the rest."""

import numpy as np

from crawler.base.arrays import Array, best, offsets, starts_run
from indexer.format.documents import Lengths
from indexer.format.fields import VOTES, Field
from indexer.format.terms import PostingLists, Slots, Tiers, has_tiers, impact_pivots, tier_sizes

MIN_POSTINGS = 2048  # of a list


def tiers(lists: Array, postings: PostingLists, first: int, lengths: Lengths, slots: Slots) -> Tiers:
    """`lists` tells each posting's list from the next. `first` is where the postings start in the index."""
    starts = starts_run(lists if has_tiers(len(lengths.words)) else lists[:0]).nonzero()[0]
    sizes = np.diff(starts, append=len(lists))
    starts, sizes = starts[sizes >= MIN_POSTINGS], sizes[sizes >= MIN_POSTINGS]
    members, ceilings = [], []
    for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
        impact = _impacts(postings.take(slice(start, start + size)), lengths, slots)
        cuts = tier_sizes(size)[:-1]
        leaders = best(impact, cuts[-1] + 1)
        ceilings.append(impact[leaders[cuts]])
        members.append(np.concatenate([np.sort(tier) for tier in np.split(leaders, cuts)[:-1]]))
    return Tiers(
        first_posting=starts + first,
        ceilings=np.array(ceilings, np.float32),
        list_members=offsets(list(map(len, members))),
        member=np.concatenate([np.zeros(0, np.int64), *members]),
    )


def _impacts(postings: PostingLists, lengths: Lengths, slots: Slots) -> Array:
    field = slots.field(postings.slot)
    if field[0] == Field.ANCHOR:
        return VOTES.take(postings.votes)
    words = np.maximum(lengths.words_in(slots.page(postings.slot), field), 1)
    return np.asarray(postings.count / (impact_pivots(lengths)[field[0]] + words))
