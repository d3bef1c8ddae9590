"""Chooses the entry pages: those that a visitor starts from, and that trust flows from."""

import numpy as np

from crawler.base.arrays import Array
from crawler.site.site import Site
from crawler.store.reading import prefixed
from crawler.store.records import NAVIGATION, Kind
from crawler.urls import is_index_file


def entry_pages(site: Site, source: int) -> list[int]:
    """The entry pages of the source with this number."""
    reading = site.catalog.readings[source]
    named = site.pages_at([prefixed(reading.prefix, page_id) for page_id in reading.entries])
    own = (site.catalog.source[site.records] == source) & (site.kinds == Kind.PAGE)
    return named or _best_guess(site, np.flatnonzero(own))


def _best_guess(site: Site, pages: Array) -> list[int]:
    """The topmost index files of the main host, or all its pages if it has none."""
    if not len(pages):
        return []
    host = site.hosts[1]
    pages = pages[host[pages] == _main_host(site, pages)]
    depths = {page: site.ids[page].count("/") for page in pages.tolist()}
    top = min(depths.values())
    fronts = [page for page, depth in depths.items() if depth == top and is_index_file(site.ids[page])]
    return fronts or list(depths)


def _main_host(site: Site, pages: Array) -> int:
    """The host with the most pages that keep to themselves.

    Size alone would not do, since a link farm can be any size. But its pages exist to link elsewhere.
    """
    host, links = site.hosts[1], site.links
    listed = (links.source < len(site)) & (links.flags & NAVIGATION == 0)
    source, target = links.source[listed], links.target[listed]
    outward = np.zeros(len(site), np.bool_)
    outward[source[host[source] != host[target]]] = True
    sizes = np.bincount(host[pages])
    inward = np.bincount(host[pages], ~outward[pages])
    return int(np.lexsort((-sizes, -inward))[0])
