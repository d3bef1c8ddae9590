"""Chooses the entry pages: those that a visitor starts from, and that trust flows from."""

import numpy as np

from crawler.base.arrays import Array, offsets, stable_order
from crawler.site.site import Site
from crawler.store.reading import prefixed
from crawler.store.records import NAVIGATION, Kind
from crawler.urls import is_index_file

_MIN_HOST = 3  # pages
_MOSTLY = 0.75  # of its pages must keep to themselves


def entry_pages(site: Site, source: int) -> list[int]:
    """The entry pages of the source with this number."""
    reading = site.catalog.readings[source]
    named = site.pages_at([prefixed(reading.prefix, page_id) for page_id in reading.entries])
    own = (site.catalog.source[site.records] == source) & (site.kinds == Kind.PAGE)
    return named or _best_guess(site, np.flatnonzero(own))


def _best_guess(site: Site, pages: Array) -> list[int]:
    """The topmost index files of the main host, or all its pages if it has none; and those of any other
    host that stands on its own, for size does not make one host more honest than the next.
    """
    if not len(pages):
        return []
    host = site.hosts[1][pages]
    sizes, inward = np.bincount(host), np.bincount(host, ~_link_outward(site)[pages])
    # The main host is not simply the largest, since a farm can be any size. But its pages exist to link out.
    main = int(np.lexsort((-sizes, -inward))[0])
    stands_alone = (sizes >= _MIN_HOST) & (inward >= _MOSTLY * sizes)
    by_host = np.split(pages[stable_order(host)], offsets(sizes)[1:-1])
    entries = _fronts(site, by_host[main]) or by_host[main].tolist()
    others = (
        page for number in np.flatnonzero(stands_alone).tolist() for page in _fronts(site, by_host[number])
    )
    return sorted({*entries, *others})


def _fronts(site: Site, pages: Array) -> list[int]:
    depths = {page: site.ids[page].count("/") for page in pages.tolist()}
    top = min(depths.values())
    return [page for page, depth in depths.items() if depth == top and is_index_file(site.ids[page])]


def _link_outward(site: Site) -> Array:
    """For each page, whether it links to another host of the crawl, outside its menus."""
    host, links = site.hosts[1], site.links
    listed = (links.source < len(site)) & (links.flags & NAVIGATION == 0)
    source, target = links.source[listed], links.target[listed]
    outward = np.zeros(len(site), np.bool_)
    outward[source[host[source] != host[target]]] = True
    return outward
