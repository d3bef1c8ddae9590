"""A text store gives back any slice of what it was given."""

import random

import pytest

from crawler.base.textstore import BLOCK, TextStore


@pytest.mark.parametrize("words", [["a"], ["oak ", "élan ", "旅館", "\n", "🙂"]])
@pytest.mark.parametrize("size", [0, 1, BLOCK, 40 * BLOCK + 1])
def test_any_slice_is_read_back(words, size):
    chance = random.Random(size)
    text = "".join(chance.choices(words, k=size))[:size]
    store = TextStore.of([text[:100], "", text[100:]])
    assert store.read(0, size) == text
    for _ in range(20):
        start, stop = sorted(chance.randint(0, size) for _ in range(2))
        assert store.read(start, stop) == text[start:stop]
