"""Finds the pages that only list, quote or concatenate others, and the lines that they repeat."""

import numpy as np

from crawler.base.arrays import Array, distinct, find, renumbered
from crawler.site.lines import Lines, Role, fingerprints
from crawler.site.site import Site

_QUOTE = 24  # characters of a line, at least, for it to be known as a quotation
_QUOTED_LINES = 8  # the first of a page, one of which an excerpt starts with
_MAX_EXCERPT = 1200  # characters; a longer line is a repeat only if all of it is
_NEAR = 4  # lines from an entry's heading to its excerpt
_MIN_ENTRIES = 3  # of a list of bare links
_MOSTLY = 0.8
_FEED_SHARE = 0.5
_TIMES_LARGER = 3  # than the pages that it is put together from


def find_listings(
    site: Site, lines: Lines, titles: list[str], headings: list[str], dated: Array
) -> tuple[Array, Array]:
    """Give `Role.REPEAT` to what listings repeat. Returns a flag for each listing, and one for each *feed*.

    A feed, such as a tag's page, lists posts. A table of contents is a listing, but no feed.
    """
    is_content = (lines.role == Role.HEADING) | (lines.role == Role.PROSE) | (lines.role == Role.LINK)
    is_content[lines.page_lines[:-1] + 1] = False  # the title
    content = np.where(is_content, lines.length, 0)
    size = np.maximum(lines.per_page(content), 1)
    links_out, to_dated = _link_lines(site, lines, dated)
    entries = lines.per_page(links_out)
    quotes = _quotations(lines, titles, headings)
    lists_links = (entries >= _MIN_ENTRIES) & (2 * lines.per_page(content * links_out) >= size)
    suspected = (quotes > 0) | lists_links | _concatenates(lines, content, size)

    theirs = lines.of_pages(np.flatnonzero(suspected))
    originals = (
        np.flatnonzero(~suspected[lines.page] & (lines.role != Role.TEMPLATE)) if len(theirs) else theirs
    )
    excerpts = theirs[(quotes[lines.page[theirs]] > 0) & (lines.length[theirs] <= _MAX_EXCERPT)]
    is_repeat = links_out.copy()
    for some, digests in (theirs, lines.whole), (excerpts, lines.opening):
        if len(some):
            is_repeat[some] |= find(distinct(digests[originals]), digests[some]) >= 0
    share = lines.per_page(content * is_repeat) / size
    listing = suspected & (share >= np.where(quotes > 0, _FEED_SHARE, _MOSTLY))

    is_repeat &= listing[lines.page] & (is_content | (lines.role == Role.UNSEEN))
    names = _digests(headings)
    is_repeat &= (lines.role != Role.HEADING) | (lines.opening != names[lines.page])
    lines.role[is_repeat] = Role.REPEAT
    return listing, listing & ((quotes > 0) | (2 * lines.per_page(to_dated) > entries))


def _link_lines(site: Site, lines: Lines, dated: Array) -> tuple[Array, Array]:
    """Flags for the lines that are a link to another page of the site, and for those to a dated one."""
    links = site.links
    placed = np.flatnonzero((links.offset >= 0) & (links.source < len(site)))
    line = lines.at(links.source[placed], links.offset[placed])
    links_out, to_dated = np.zeros((2, len(lines.role)), np.bool_)
    links_out[line] = True
    to_dated[line[dated[links.target[placed]]]] = True
    is_link = lines.role == Role.LINK
    return links_out & is_link, to_dated & is_link


def _digests(names: list[str]) -> Array:
    return fingerprints("\n".join([*names, ""])).opening


def _quotations(lines: Lines, titles: list[str], headings: list[str]) -> Array:
    """For each page, how often it has another page's name, and then one of that page's first lines."""
    names = [_digests(titles), _digests(headings)]
    is_text = (lines.role == Role.PROSE) | (lines.role == Role.UNSEEN)
    long = np.flatnonzero(is_text & (lines.length >= _QUOTE))
    page = lines.page[long]
    early = long[np.arange(len(long)) - long.searchsorted(lines.page_lines[:-1])[page] < _QUOTED_LINES]
    openings = distinct(
        np.concatenate([name[lines.page[early]] * np.uint32(31) + lines.opening[early] for name in names])
    )

    entry = np.flatnonzero((lines.role == Role.HEADING) | (lines.role == Role.LINK))
    for name in names:
        entry = entry[lines.opening[entry] != name[lines.page[entry]]]
    entry = entry[find(distinct(np.concatenate(names)), lines.opening[entry]) >= 0]
    entry = entry[entry != lines.page_lines[lines.page[entry]] + 1]  # not the title
    quoted = np.zeros(len(entry), np.bool_)
    for distance in range(1, _NEAR + 1):
        following = np.minimum(entry + distance, lines.page_lines[lines.page[entry] + 1] - 1)
        quoted |= find(openings, lines.opening[entry] * np.uint32(31) + lines.opening[following]) >= 0
    return np.bincount(lines.page[entry[quoted]], minlength=len(titles))


def _concatenates(lines: Lines, content: Array, size: Array) -> Array:
    """Flags for the pages whose prose is nearly all to be found on much smaller ones."""
    prose = np.flatnonzero((lines.role == Role.PROSE) & (lines.length >= _QUOTE))
    page = lines.page[prose]
    kinds, kind = renumbered(lines.whole[prose])
    smallest = np.full(len(kinds), size.max())
    np.minimum.at(smallest, kind, size[page])
    borrowed = np.bincount(page, content[prose] * (_TIMES_LARGER * smallest[kind] <= size[page]), len(size))
    return np.asarray(
        (borrowed >= _MOSTLY * np.bincount(page, content[prose], len(size))) & (2 * borrowed >= size)
    )
