"""Finds the words around each link."""

import numpy as np

from crawler.base.arrays import Array, offsets
from crawler.site.lines import Lines, Role
from crawler.site.site import Site
from crawler.store.records import NAVIGATION, NOWHERE
from indexer.format.columns import View, bounds, numbers
from indexer.format.fields import Field
from indexer.format.links import Contexts
from indexer.format.subsets import Subset
from indexer.write.documents import Documents

_BEFORE, _AFTER = 15, 15  # positions, from a link's first word
_DESCRIBES = np.array([role in (Role.HEADING, Role.PROSE, Role.LINK) for role in Role])


class PlacedLinks(View):
    """The links that get a context, by source and then by their place in its text."""

    page_links: Array = bounds("page.links")
    offset: Array = numbers("link.offset")  # in characters
    target: Array = numbers("link.target")


def placed_links(site: Site, lines: Lines, prior: Array) -> PlacedLinks:
    links = site.links
    may_vouch = np.append(prior > 0, False).take(links.source)
    placed = np.flatnonzero(may_vouch & (links.offset != NOWHERE) & (links.flags & NAVIGATION == 0))
    placed = placed[
        (links.source[placed].astype(np.int64) << 32 | links.offset[placed]).argsort(kind="stable")
    ]
    placed = placed[_DESCRIBES.take(lines.role[lines.at(links.source[placed], links.offset[placed])])]
    counts = np.bincount(links.source[placed], minlength=len(site))
    return PlacedLinks(page_links=offsets(counts), offset=links.offset[placed], target=links.target[placed])


def contexts(links: PlacedLinks, pages: Array, documents: Documents) -> Contexts:
    """A link in prose has the words on both sides, within its section. One on a line of its own has those
    that follow, up to the next such link: that is how a list describes its entries.
    """
    these = Subset(links.page_links, pages)
    token = documents.token_at(np.arange(len(pages)).repeat(np.diff(these.bounds)), these.of(links.offset))
    units = np.append(documents.unit_token, len(documents.field))
    unit = units.searchsorted(token, "right")
    is_listed = documents.field.take(token) == Field.LISTING
    entries = np.append(token[is_listed], len(documents.field))
    start = np.where(is_listed, token, np.maximum(token - _BEFORE, units.take(unit - 1)))
    stop = np.where(
        is_listed,
        np.minimum(token + _BEFORE + _AFTER, entries.take(entries.searchsorted(token, "right"))),
        token + _AFTER,
    )
    stop = np.minimum(stop, units.take(unit))
    return Contexts(
        page_contexts=these.bounds,
        start=documents.position.take(start),
        size=stop - start,
        target=these.of(links.target),
    )
