"""Finds the words around each link."""

import numpy as np

from crawler.base.arrays import Array, offsets
from crawler.site.site import Site
from crawler.store.records import NAVIGATION, NOWHERE
from indexer.format.columns import View, bounds, numbers
from indexer.format.fields import Field
from indexer.format.links import Contexts
from indexer.write.documents import Documents

_BEFORE, _AFTER = 15, 15  # positions, from a link's first word


class PlacedLinks(View):
    """The links that get a context, by source and then by their place in its text."""

    page_links: Array = bounds("page.links")
    offset: Array = numbers("link.offset")  # in characters
    target: Array = numbers("link.target")


def placed_links(site: Site, prior: Array) -> PlacedLinks:
    links = site.links
    may_vouch = np.append(prior > 0, False).take(links.source)
    placed = np.flatnonzero(may_vouch & (links.offset != NOWHERE) & (links.flags & NAVIGATION == 0))
    placed = placed[
        np.lexsort((links.target[placed], links.source[placed].astype(np.int64) << 32 | links.offset[placed]))
    ]
    counts = np.bincount(links.source[placed], minlength=len(site))
    return PlacedLinks(page_links=offsets(counts), offset=links.offset[placed], target=links.target[placed])


def contexts(links: PlacedLinks, pages: range, documents: Documents) -> Contexts:
    """A link in prose has the words on both sides, within its section. One on a line of its own has those
    that follow, up to the next such link: that is how a list describes its entries.
    """
    limits = links.page_links[pages.start : pages.stop + 1].astype(np.int64)
    page, these = np.arange(len(pages)).repeat(np.diff(limits)), slice(limits[0], limits[-1])
    token = documents.token_at(page, links.offset[these])
    units = np.append(documents.unit_token, len(documents.field))
    unit = units.searchsorted(token, "right")
    field = documents.field.take(token)
    is_listed = field == Field.LISTING
    entries = np.append(token[is_listed], len(documents.field))
    start = np.where(is_listed, token, np.maximum(token - _BEFORE, units.take(unit - 1)))
    stop = np.where(
        is_listed,
        np.minimum(token + _BEFORE + _AFTER, entries.take(entries.searchsorted(token, "right"))),
        token + _AFTER,
    )
    stop = np.minimum(stop, units.take(unit))
    kept = np.flatnonzero(is_listed | (field == Field.BODY) | (field == Field.HEADING))
    return Contexts(
        page_contexts=offsets(np.bincount(page[kept], minlength=len(pages))),
        start=documents.position.take(start[kept]),
        size=(stop - start)[kept],
        target=links.target[these][kept],
    )
