"""The fields of a folded document, and the constants that the index format fixes."""

from enum import IntEnum

import numpy as np

from crawler.base.arrays import Array


class Field(IntEnum):
    TITLE = 0
    HEADING = 1
    URL = 2
    FRAGMENT = 3  # a section's id
    ANCHOR = 4  # what other pages call this one
    BODY = 5
    LISTING = 6  # lines that are little but a link: they describe another page
    TEMPLATE = 7  # what most pages of the site repeat, or have in the same place
    UNSEEN = 8  # descriptions, keywords, the text of pictures, and closed tabs


def field_flags(*fields: Field) -> Array:
    """A flag for each field. Taking from it is also far quicker than comparing an array with a member."""
    return np.array([field in fields for field in Field])


# The fields before this one are names: short, and worth comparing with the query as a whole.
FIRST_PROSE_FIELD = Field.BODY

# The tf-idf model's weight for each field. Its norms are stored, so these cannot vary by search.
TFIDF_WEIGHTS = np.array([3, 2, 1, 0, 3, 1, 0.25, 0.02, 0.25])

# Votes are stored in a byte, on a logarithmic scale. This is what each value of it means.
VOTES = 2 ** (np.arange(256) / 32) - 1


def vote_bytes(votes: Array) -> Array:
    return np.array(np.clip(np.rint(32 * np.log2(1 + votes)), 1, 255), np.uint8)


def log_tf(frequency: Array) -> Array:
    """1 + ln(tf), carried on in a straight line to 0 for the fractions that weights can give."""
    return np.where(frequency > 1, 1 + np.log(np.maximum(frequency, 1)), frequency)
