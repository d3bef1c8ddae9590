"""Sorts the occurrences of some pages' words into postings."""

import numpy as np

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import offsets, stable_order, starts_run
from indexer.format.fields import Field
from indexer.format.terms import Vocabulary
from indexer.write.documents import Documents
from indexer.write.vocabulary import Occurrences

_FIELD_BITS = max(Field).bit_length()


class Postings:
    """`word`, `field`, `page`, `count` and `start` have an entry for each posting, sorted by the first three.

    `start` is a place in `token`, which has every occurrence. Those stay in the order of their pages: the
    second pass of a search reads them so, and merging need not touch them.
    """

    def __init__(self, documents: Documents) -> None:
        self.occurrences = occurrences = Occurrences(documents)
        size, token = max(len(occurrences.words), 1), occurrences.token
        page = documents.page.take(token).astype(np.int64)
        keys = (page * size + occurrences.word) << _FIELD_BITS | documents.field.take(token)
        order = stable_order(keys)
        keys, self.token = keys.take(order), token.take(order)
        starts = starts_run(keys).nonzero()[0]
        counts = np.diff(starts, append=len(keys))
        page, lists = np.divmod(keys.take(starts), size << _FIELD_BITS)
        self.page_occurrences = np.append(starts, len(keys)).take(
            page.searchsorted(np.arange(documents.size + 1))
        )

        by_word = stable_order(lists)
        lists, self.page, self.start, self.count = (
            each.take(by_word) for each in (lists, page, starts, counts)
        )
        self.word, self.field = lists >> _FIELD_BITS, lists & (2**_FIELD_BITS - 1)

    def vocabulary(self) -> Vocabulary:
        words = self.occurrences.words
        return Vocabulary(
            words=StringTable.of(words), word_postings=offsets(np.bincount(self.word, minlength=len(words)))
        )
