"""The order in which to read a query's postings, and the most that the unread ones can give a page.

A word's postings in one field are a *list*. Short lists come first, and then the `Tiers` of the long ones,
those that may add most for their size before the others.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, find
from indexer.format.fields import Field
from indexer.format.terms import Tiers, impact_pivots, tier_sizes
from indexer.read.index import Index
from indexer.read.postings import PostingReader, Postings, Span, size_of
from search.scoring.bm25f import BM25F
from search.scoring.first_pass import Frequencies
from search.scoring.model import Scoring

_FIELDS = np.arange(len(Field))
_EXTREME_LENGTHS = np.array([[1], [2**25]])


class _Tier(NamedTuple):
    span: Span  # its list
    is_anchor: bool
    size: int
    most: float  # frequency that one of its postings gives
    most_below: float  # the same in the next tier
    members: Array | None  # of this tier and those above it; None if those are the whole list


class ReadingOrder:
    def __init__(self, index: Index, reader: PostingReader, spans: list[Span], scoring: Scoring) -> None:
        self._reader, stored, lists = reader, index.tiers, list(reader.lists(spans))
        starts = np.array([span.start for _, span in lists], stored.first_posting.dtype)
        gains, shares = _gains(index, scoring), scoring.shares.tolist()
        self._short: list[Span] = []
        self._tiers: list[_Tier] = []
        for (field, span), entry in zip(lists, find(stored.first_posting, starts).tolist(), strict=True):
            if field is None or entry < 0:
                self._short.append(span)
            else:
                self._tiers += _tiers_of(stored, entry, span, field == Field.ANCHOR, gains[field])
        # The root stands for saturation. A list's own tiers keep their order, as they only grow and weaken.
        self._tiers.sort(key=lambda tier: -shares[tier.span.term] * math.sqrt(tier.most) / tier.size)
        # These two have an entry for each number of tiers that may have been read, from none to all.
        self.sizes = list(accumulate((tier.size for tier in self._tiers), initial=size_of(self._short)))
        self.unread = self._unread(len(shares))

    def _unread(self, terms: int) -> Frequencies:
        """A page's lists add up, but of its votes only the best count."""
        text_tf, anchor_tf = np.zeros((2, terms, len(self._tiers) + 1), np.float32)
        for number, tier in enumerate(self._tiers):
            if tier.is_anchor:
                anchor_tf[tier.span.term, number] = tier.most
            else:
                text_tf[tier.span.term, number] = tier.most - tier.most_below
        return Frequencies(
            None,
            text_tf[:, ::-1].cumsum(axis=1)[:, ::-1],
            np.maximum.accumulate(anchor_tf[:, ::-1], axis=1)[:, ::-1],
        )

    def fetch(self, count: int) -> tuple[Postings, list[float]]:
        """The short lists and the first `count` tiers; and each span's part in the text that is unread."""
        lowest = {(tier.span.term, tier.span.start): tier for tier in self._tiers[:count]}.values()
        spans = [*self._short, *(tier.span for tier in lowest)]
        members = [*[None] * len(self._short), *(tier.members for tier in lowest)]
        places = [
            np.arange(span.start, span.stop) if own is None else own + np.int64(span.start)
            for span, own in zip(spans, members, strict=True)
        ]
        rest = [0.0] * len(self._short) + [0.0 if tier.is_anchor else tier.most_below for tier in lowest]
        return self._reader.fetch_at(spans, places), rest


def _tiers_of(stored: Tiers, entry: int, span: Span, is_anchor: bool, gain: float) -> Iterator[_Tier]:
    members = stored.member[stored.list_members[entry] :]
    mosts = [ceiling * gain * span.weight for ceiling in stored.ceilings[entry].tolist()]
    for (start, stop), (most, below) in zip(
        pairwise(tier_sizes(span.size)), pairwise([*mosts, 0.0]), strict=True
    ):
        if start < stop:
            yield _Tier(
                span, is_anchor, stop - start, most, below, members[:stop] if stop < span.size else None
            )


def _gains(index: Index, scoring: Scoring) -> list[float]:
    """By field, the most frequency that an impact of 1 gives.

    Impact and frequency both fall with a page's length. Their ratio is greatest at one extreme or the other.
    """
    model, weights = scoring.model, scoring.weights
    assert isinstance(model, BM25F)
    factors = model.length_factors(_FIELDS, _EXTREME_LENGTHS, weights)
    gains: list[float] = (factors * (impact_pivots(index.lengths) + _EXTREME_LENGTHS)).max(axis=0).tolist()
    gains[Field.ANCHOR] = weights.anchor * scoring.anchors
    return gains
