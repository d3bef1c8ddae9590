"""The offline job: every score that the link graph gives a page, whatever the query."""

from dataclasses import dataclass

import numpy as np

from crawler.base.arrays import Array, renumbered
from crawler.site.resolve import OUTSIDE, look_through
from crawler.site.site import Site
from crawler.store.records import NAVIGATION, NOFOLLOW
from ranking.graph import Rows, click_depth, link_rows
from ranking.pagerank import pagerank
from ranking.trust import MENU_WEIGHT, trust

_MIN_REACH = 2  # entry pages that lead to fewer other pages say nothing about the rest


@dataclass(frozen=True)
class LinkScores:
    pagerank: Array
    iterations: int
    trusted: Array  # the pages that trust flows from
    trust: Array
    anchor_weight: Array
    prior: Array


def site_graph(site: Site) -> Rows:
    """The site's edges. Those made only by menus weigh less, for trust but not for plain PageRank."""
    links = site.links
    listed = links.source < len(site)
    return link_rows(
        len(site),
        links.source[listed],
        links.target[listed],
        links.flags[listed] & NAVIGATION > 0,
        MENU_WEIGHT,
    )


def record_graph(site: Site) -> Rows:
    """The edges between the crawl's records, before copies are merged."""
    links = site.resolved
    target = look_through(site.identity.final, links.target, OUTSIDE)
    followed = (target != OUTSIDE) & (links.flags & NOFOLLOW == 0)
    return link_rows(len(site.catalog), links.source[followed], target[followed])


def trusted_by_default(graph: Rows, entries: list[int]) -> list[int]:
    """The entry pages, or every page if they lead nowhere (their menu may need JavaScript)."""
    reached = np.count_nonzero(click_depth(graph, np.array(entries, np.int64)) >= 0)
    return entries if reached - 1 >= _MIN_REACH else list(range(graph.shape[0]))


def link_scores(site: Site, graph: Rows, teleport: float, trusted: list[int]) -> LinkScores:
    plain = pagerank(graph._replace(data=np.ones(len(graph.data))), teleport)
    pages = np.array(trusted, np.int64)
    sites = renumbered(site.catalog.source[site.records].astype(np.int64) << 32 | site.hosts[1])[1]
    believed = trust(graph, teleport, pages, sites)
    return LinkScores(
        plain.scores, plain.iterations, pages, believed.scores, believed.anchor_weight, believed.prior
    )
