"""What lets a search skip postings: how much any of them can score at most."""

import numpy as np

from crawler.base.arrays import Array, offsets, ranges, starts_run
from indexer.format.documents import Lengths
from indexer.format.terms import ListBounds, PostingLists, Slots

BOUNDED_FROM = 512  # postings


def list_bounds(
    lists: Array, postings: PostingLists, first: int, lengths: Lengths, slots: Slots
) -> ListBounds:
    """The imagined page has its list's highest count and votes, and is as dense in the word as any."""
    starts = starts_run(lists).nonzero()[0]
    sizes = np.diff(starts, append=len(lists))
    starts, sizes = starts[sizes >= BOUNDED_FROM], sizes[sizes >= BOUNDED_FROM]
    long = postings.take(ranges(starts, sizes))
    length = lengths.words_in(slots.page(long.slot), slots.field(long.slot))
    cuts = offsets(sizes)[:-1]
    most = np.maximum.reduceat(long.count, cuts)
    return ListBounds(
        first_posting=starts + first,
        count=most,
        length=(most * np.minimum.reduceat(length / long.count, cuts)).astype(np.float32),
        votes=np.maximum.reduceat(long.votes, cuts),
    )
