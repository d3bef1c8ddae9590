"""Finds the pages that only list, quote or concatenate others, and the lines that they repeat."""

import numpy as np

from crawler.base.arrays import Array, distinct, find, may_be_among, renumbered, starts_run
from crawler.site.lines import Lines, Role, fingerprints
from crawler.site.site import Site
from crawler.store.records import Kind

_QUOTE = 24  # characters of a line, at least, for it to be known as a quotation
_QUOTED_LINES = 8  # the first of a page, one of which an excerpt starts with
_MAX_EXCERPT = 5000  # characters; a longer line is a repeat only if all of it is
_MAX_BYLINE = 200  # characters of the line in which an entry names its author and its tags
_MAX_HEADER = 1000
_NEAR = 4  # lines from an entry's heading to its excerpt
_MIN_ENTRIES = 3  # of a list of bare links, or of a page that is put together from others
_MOSTLY = 0.8
_BORROWED = 0.55  # of such a page
_WHOLE = 0.7  # of a part, which has its own byline besides
_TIMES_LARGER = 2  # than each of its parts


def find_listings(site: Site, lines: Lines, names: list[list[str]], work: Array, dated: Array) -> Array:
    """Give `Role.REPEAT` to what listings repeat. Returns a flag for each *feed*.

    A feed is a listing of posts or of other pages' prose, as a tag's page is. A table of contents is none.
    `names` are lists of what each page is called, and `work` is equal for the editions of one page.
    """
    name_digests = [fingerprints("\n".join([*each, ""])).opening for each in names]
    is_own_name = np.logical_or.reduce([lines.opening == digests[lines.page] for digests in name_digests])
    is_own_name[lines.page_lines[:-1] + 1] = True  # the title
    is_content = np.isin(lines.role, (Role.HEADING, Role.PROSE, Role.LINK)) & ~is_own_name
    # A short line, such as an entry's date, tells nothing either way.
    weight = np.where(is_content & ((lines.length >= _QUOTE) | (lines.role == Role.LINK)), lines.length, 0)
    size = np.maximum(lines.per_page(weight), 1)

    has_link, to_dated = _linking_lines(site, lines, dated)
    links_out = has_link & (lines.role == Role.LINK)
    entries = lines.per_page(links_out)
    quotes = _quotes(lines, name_digests, is_own_name)
    concatenates = _concatenates(lines, size)
    lists_links = (entries >= _MIN_ENTRIES) & (2 * lines.per_page(weight * links_out) >= size)
    suspected = quotes | concatenates | lists_links
    if not suspected.any():
        return suspected

    is_repeat = links_out | _found_elsewhere(lines, suspected, quotes, work)
    share = lines.per_page(weight * is_repeat) / size
    is_quoting = quotes & (3 * lines.per_page(weight * (is_repeat & (lines.role == Role.PROSE))) >= size)
    is_quoting |= concatenates
    listing = suspected & (share >= np.where(is_quoting, 0.5, _MOSTLY))
    feed = listing & (is_quoting | (2 * lines.per_page(to_dated & links_out) > entries))
    is_repeat |= feed[lines.page] & has_link & (lines.length <= _MAX_BYLINE)
    # In plain text, as in a digest of mail, an entry's header is a paragraph like any other.
    is_header = np.append(is_repeat[1:], False) & (lines.length <= _MAX_HEADER)
    is_repeat |= is_header & (feed & (site.kinds == Kind.DOCUMENT))[lines.page]
    lines.role[is_repeat & listing[lines.page] & (is_content | (lines.role == Role.UNSEEN))] = Role.REPEAT
    return feed


def _linking_lines(site: Site, lines: Lines, dated: Array) -> tuple[Array, Array]:
    """Flags for the lines that have a link to another page of the site, and for those to a dated one."""
    links = site.links
    placed = np.flatnonzero((links.offset >= 0) & (links.source < len(site)))
    line = lines.at(links.source[placed], links.offset[placed])
    has_link, to_dated = np.zeros((2, len(lines.role)), np.bool_)
    has_link[line] = True
    to_dated[line[dated[links.target[placed]]]] = True
    return has_link, to_dated


def _quotes(lines: Lines, names: list[Array], is_own_name: Array) -> Array:
    """Flags for the pages with an *entry*, a line that names another page, and then that page's start."""
    is_heading = lines.role == Role.HEADING
    entry = np.flatnonzero((is_heading | (lines.role == Role.LINK)) & ~is_own_name)
    entry = entry[find(distinct(np.concatenate(names)), lines.opening[entry]) >= 0]
    is_entry = np.zeros(len(is_heading), np.bool_)
    is_entry[entry] = True

    is_named = np.logical_or.reduce([may_be_among(name, lines.opening[entry]) for name in names])
    is_text = ((lines.role == Role.PROSE) | (lines.role == Role.UNSEEN)) & (lines.length >= _QUOTE)
    text = np.flatnonzero(is_text & is_named[lines.page])
    early = text[
        np.arange(len(text)) - text.searchsorted(lines.page_lines[:-1])[lines.page[text]] < _QUOTED_LINES
    ]
    headings = np.flatnonzero(is_heading)
    early = early[
        ~is_entry[headings[headings.searchsorted(early) - 1]]
    ]  # what it quotes itself is not its start
    starts = distinct(
        np.concatenate([_paired(name[lines.page[early]], lines.opening[early]) for name in names])
    )

    quoted, is_near = np.zeros(len(entry), np.bool_), np.ones(len(entry), np.bool_)
    for distance in range(1, _NEAR + 1):
        following = np.minimum(entry + distance, lines.page_lines[lines.page[entry] + 1] - 1)
        is_near &= is_heading[entry] | ~is_entry[following]
        quoted |= is_near & (find(starts, _paired(lines.opening[entry], lines.opening[following])) >= 0)
    # One link is not enough: a post may link to its tag right above the words that the tag's page quotes.
    evidence = np.bincount(lines.page[entry[quoted]], 1 + is_heading[entry[quoted]], len(names[0]))
    return np.asarray(evidence >= 2)


def _paired(name: Array, line: Array) -> Array:
    return np.asarray(name.astype(np.uint64) << np.uint64(32) | line)


def _concatenates(lines: Lines, size: Array) -> Array:
    """Flags for the pages that are mostly the prose of several smaller ones, each nearly whole."""
    is_prose = (lines.role == Role.PROSE) & (lines.length >= _QUOTE)
    ordered = np.sort(lines.whole[is_prose])
    prose = np.flatnonzero(is_prose & may_be_among(lines.whole, ordered[~starts_run(ordered)]))  # repeated
    page, length = lines.page[prose], lines.length[prose]
    kinds, kind = renumbered(lines.whole[prose])
    by_size = size[page] << 32 | page
    smallest = np.full(len(kinds), by_size.max(initial=0))
    np.minimum.at(smallest, kind, by_size)
    lender = smallest[kind] & 0xFFFFFFFF
    lent = np.flatnonzero(_TIMES_LARGER * size[lender] <= size[page])
    loans, loan = renumbered(page[lent].astype(np.int64) << 32 | lender[lent])
    amount = np.bincount(loan, length[lent], len(loans))
    # Manual pages may share a long list of options, but none has all of another.
    own = lines.per_page(lines.length * is_prose) - np.bincount(page, length * (lender != page), len(size))
    is_whole = amount >= _WHOLE * own[loans & 0xFFFFFFFF]
    parts, borrowed = (np.bincount(loans >> 32, each, len(size)) for each in (is_whole, amount * is_whole))
    return np.asarray((parts >= _MIN_ENTRIES) & (borrowed >= _BORROWED * size))


def _found_elsewhere(lines: Lines, suspected: Array, quotes: Array, work: Array) -> Array:
    """Flags for the lines of suspected pages that can be found on a page above suspicion."""
    is_cleared = np.bincount(work, suspected)[work] == 0  # nor may another edition of a page stand in for it
    originals = np.flatnonzero(is_cleared[lines.page] & (lines.role != Role.TEMPLATE))
    theirs = lines.of_pages(np.flatnonzero(suspected))
    excerpts = theirs[quotes[lines.page[theirs]] & (lines.length[theirs] <= _MAX_EXCERPT)]
    found = np.zeros(len(lines.role), np.bool_)
    for some, digests in (theirs, lines.whole), (excerpts, lines.opening):
        if len(some):
            found[some] |= find(np.sort(digests[originals]), digests[some]) >= 0
    return found
