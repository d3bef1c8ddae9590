"""The link graph, the scores that it gives, and the anchors of each page."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from crawler.base.arrays import Array, offsets, ranges, starts_run
from crawler.base.textstore import TextStore
from indexer.format.columns import View, array, bounds, numbers, table
from indexer.format.subsets import Subset


class Edges(View):
    """The link graph, by source. No search reads it."""

    page_edges: Array = bounds("page.edges", compressed=True)
    target: Array = numbers("edge.target", compressed=True)
    in_menu: Array = array("edge.in_menu", compressed=True)  # only menus and templates make it


class Ranks(View):
    """See `ranking.scores.LinkScores`."""

    pagerank: Array = array("page.pagerank", compressed=True)
    trust: Array = array("page.trust", compressed=True)
    anchor_weight: Array = array("page.anchor_weight")
    prior: Array = array("page.prior")
    trusted: Array = numbers("trusted")


class Anchors(View):
    """An *anchor* is one label that links to one page, together with all the pages that use it."""

    page_anchors: Array = bounds("page.anchors")
    page_labels: Array = bounds("page.labels")  # in characters
    labels: TextStore = table("anchor.labels", TextStore)  # each is ended by a zero
    anchor_uses: Array = bounds("anchor.uses", compressed=True)
    # Twice the page, plus one if the link is in a menu there. No ordinary search reads these.
    uses: Array = numbers("use.source", compressed=True)

    @classmethod
    def of(
        cls, page_anchors: Array, labels: Iterable[str], anchor: Array, source: Array, in_menu: Array
    ) -> Self:
        """`labels` come many to a piece. The last three have an entry for each link."""
        uses = np.sort(anchor.astype(np.int64) << 32 | source.astype(np.int64) << 1 | in_menu)
        uses = uses[starts_run(uses >> 1)]  # a page that has the link in its prose too counts as prose
        anchor_uses, uses = (
            offsets(np.bincount(uses >> 32, minlength=page_anchors[-1])),
            uses.astype(np.uint32),
        )
        sizes: list[Array] = [np.zeros(0, np.int64)]

        def measured() -> Iterator[str]:
            for piece in labels:
                ends = np.flatnonzero(np.frombuffer(piece.encode("ascii", "replace"), np.uint8) == 0)
                sizes.append(np.diff(ends, prepend=-1))
                yield piece

        store = TextStore.of(measured())
        return cls(
            page_anchors=page_anchors,
            page_labels=offsets(np.concatenate(sizes))[page_anchors],
            labels=store,
            anchor_uses=anchor_uses,
            uses=uses,
        )

    def labels_of(self, page: int) -> list[str]:
        return self.labels.read(*self.page_labels.data[page : page + 2]).split("\0")[:-1]

    def users(self, anchors: Array) -> tuple[Array, Array, Array]:
        """How many pages use each anchor; those pages, anchor after anchor; and whether only in a menu.

        The number of pages stands for any page that is not listed.
        """
        starts = self.anchor_uses.take(anchors).astype(np.int64)
        counts = self.anchor_uses.take(anchors + 1).astype(np.int64) - starts
        uses = self.uses.take(ranges(starts, counts)).astype(np.int64)
        return counts, uses >> 1, uses & 1 == 1


class Contexts(View):
    """The stretch of its page's text that each link stands in. Only the links of pages that trust reaches,
    outside menus, have one.
    """

    page_contexts: Array = bounds("page.contexts")
    start: Array = numbers("context.start")  # in positions, from the start of its page
    size: Array = numbers("context.size")
    target: Array = numbers("context.target")

    def of_pages(self, pages: Array, target: Array) -> Self:
        """`target` has the numbers that their links' targets now go by."""
        links = Subset(self.page_contexts, pages)
        return type(self)(
            page_contexts=links.bounds, start=links.of(self.start), size=links.of(self.size), target=target
        )
