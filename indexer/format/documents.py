"""The shape of each page's *folded document*: its own text, followed by its anchors.

A *position* is a word, one character of unspaced script, or a line end. Positions are numbered through the
whole index. A *unit* is a section of a page or one of its anchors.
"""

import numpy as np

from crawler.base.arrays import Array
from indexer.format.columns import View, array, bounds, numbers, rows, totals
from indexer.format.fields import Field

MARK_EVERY = 16  # positions. Pages are padded to whole marks, so that one division finds any position's


class Positions(View):
    page_starts: Array = bounds("page.positions")
    marks: Array = numbers("marks")  # the character offset, in its page, of every `MARK_EVERY`th position
    # Those of each posting, counted from the start of its page. All of one page's lie together.
    occurrences: Array = numbers("positions")
    page_occurrences: Array = bounds("page.occurrences")


class Units(View):
    page_units: Array = bounds("page.units")  # a page's anchors are its last units
    starts: Array = bounds("unit.start")  # in positions
    offset: Array = numbers("unit.offset")  # of a section's first character in its page
    back: Array = numbers("unit.back")  # how many units back lies the section that it counts for
    opening: Array = numbers("unit.opening")  # how far on a snippet starts if the body has no match
    name_lengths: Array = rows("unit.name_lengths", 2)  # words in its heading, and in its address
    votes: Array = array("unit.votes")  # of an anchor, as `vote_bytes` has them


class Lengths(View):
    words: Array = rows("page.lengths", len(Field))  # by page and field
    field_words: Array = totals("field.words")
    norms: Array = rows("page.norms", 2)  # of each page's tf-idf vector, without and with anchors

    def words_in(self, page: Array, field: Array) -> Array:
        return self.words.take(page.astype(np.int64) * len(Field) + field.astype(np.int64), mode="clip")
