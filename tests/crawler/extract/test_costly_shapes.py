"""Pages on which the parser, left to itself, would take quadratic time."""

import os

import pytest
from helpers import ids, page

MANY = range(120_000)  # each shape would take twenty seconds or more, and takes under one


def processor_seconds():
    """With those of the workers that have ended."""
    return sum(os.times()[:4])


@pytest.mark.parametrize(
    "shape",
    [
        '<span id="l{}"/>tide<div>x</div>',
        "<b id='l{}' />tide<div>x</div>",
        "<div/>tide",
        "<p><font size=2>tide</p>",
    ],
)
def test_a_flat_page_that_never_closes_its_tags_is_read_in_linear_time(crawl, shape):
    body = "".join(shape.format(number) for number in MANY)
    start = processor_seconds()
    engine = crawl({"a.html": page("Notes", f"{body}<p>lantern")})
    assert processor_seconds() - start < 16
    assert ids(engine, "lantern") == ["a.html"]


@pytest.mark.parametrize("attribute", ["a{}=1", "a{}", 'a{}="<>"'])
def test_a_tag_with_too_many_attributes_is_refused(crawl, attribute):
    tag = f"<div {' '.join(attribute.format(number) for number in MANY)}>"
    engine = crawl({"a.html": page("A", tag), "b.html": page("B", f"<script>'{tag}'</script> lantern")})
    assert engine.report.skipped == [("a.html", "more than 4,096 attributes on one element")]
    assert ids(engine, "lantern") == ["b.html"]
