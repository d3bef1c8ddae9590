"""Finds a site's template, marked up as such or not: what most of its pages repeat."""

from itertools import compress

import numpy as np

from crawler.base.arrays import (
    Array,
    Numbering,
    distinct,
    find,
    may_be_among,
    offsets,
    ranges,
    renumbered,
    stable_order,
    starts_run,
)
from crawler.editions import Edition
from crawler.site.lines import Lines, Role
from crawler.site.site import Site
from crawler.store.layout import lines_of, read_label
from crawler.store.records import NAVIGATION, Kind, Standing

_SAMPLE = 24  # pages that are read to learn a template
_MIN_PAGES = 3  # that must repeat something
_MIN_FOLDER = 12  # pages that a folder needs to be studied apart from its host
_SENTENCE = 60  # characters
# A link that most pages share may just be popular. It is part of a menu if it has company, or is everywhere.
_MENU_LINKS = 3
_EVERYWHERE = 0.95


def template_groups(site: Site, editions: list[Edition]) -> Array:
    """For each page, a number shared with the pages that are likely to have the same template."""
    names, host = site.hosts
    prefixes = [reading.prefix for reading in site.catalog.readings]
    pages = zip(site.ids, editions, host.tolist(), site.catalog.source[site.records].tolist(), strict=True)
    folder = Numbering()(
        [
            f"{source} {edition.locale} "
            + (edition.folder or _top_folder(page_id.removeprefix(prefixes[source]), bool(names[number])))
            for page_id, edition, number, source in pages
        ]
    )
    large = np.bincount(folder)[folder] >= _MIN_FOLDER
    group = np.where(site.kinds == Kind.PAGE, (_homes(site) + 1) << 32 | np.where(large, folder + 1, 0), 0)
    return np.unique(group, return_inverse=True)[1]


def _homes(site: Site) -> Array:
    """A number for each page's source and host: two folders have one host, the empty one."""
    return renumbered(site.catalog.source[site.records].astype(np.int64) << 32 | site.hosts[1])[1]


def _top_folder(page_id: str, has_host: bool) -> str:
    depth = 2 if has_host else 1
    parts = page_id.rpartition("://")[2].split("/", depth)
    return "/".join(parts[:-1])


class Samples:
    """A few evenly spread pages of each group."""

    def __init__(self, group: Array, pages: Array) -> None:
        self.sizes = np.bincount(group[pages], minlength=int(group.max(initial=0)) + 1)
        self.counts = np.where(self.sizes >= _MIN_PAGES, np.minimum(self.sizes, _SAMPLE), 0)
        self._bounds = offsets(self.counts)
        owner = np.arange(len(self.sizes)).repeat(self.counts)
        steps = (np.arange(len(owner)) - self._bounds[owner]) * self.sizes[owner] // self.counts[owner]
        self.pages = pages[stable_order(group[pages])][offsets(self.sizes)[owner] + steps]

    def of(self, group: int) -> Array:
        return np.asarray(self.pages[self._bounds[group] : self._bounds[group + 1]])


def mark_template(site: Site, lines: Lines, group: Array, work: Array) -> None:
    """Give `Role.TEMPLATE` to the lines that a group's pages repeat, and to the margins that they share."""
    pages = np.flatnonzero(site.kinds == Kind.PAGE)
    # What the editions of one page, or `work`, repeat is its content, so each work counts once.
    works = pages[np.unique(group[pages] << 32 | work[pages], return_index=True)[1]]
    repeated = _repeated_lines(lines, group, np.sort(works))
    in_margin = _in_template_margins(site, lines, group, repeated)
    lines.role[in_margin & (lines.role != Role.ADDRESS) | repeated & (lines.role > Role.HEADING)] = (
        Role.TEMPLATE
    )


def _repeated_lines(lines: Lines, group: Array, pages: Array) -> Array:
    """Flags for the lines that at least half of these pages of their group have.

    A sample proposes, and all the pages decide. So one page more or less seldom changes the template, which
    would have a refresh invert the whole group again.
    """
    samples = Samples(group, pages)
    sampled = lines.of_pages(samples.pages)
    once_a_page = distinct(lines.page[sampled].astype(np.int64) << 32 | lines.whole[sampled])
    keys, counts = np.unique(group[once_a_page >> 32] << 32 | once_a_page & 0xFFFFFFFF, return_counts=True)
    proposed = keys[counts >= np.maximum(_MIN_PAGES, samples.counts[keys >> 32] / 4)]
    maybe = np.flatnonzero(may_be_among(lines.whole, proposed))
    proposal = find(proposed, group[lines.page[maybe]] << 32 | lines.whole[maybe])
    maybe, proposal = maybe[proposal >= 0], proposal[proposal >= 0]
    votes = distinct(lines.page[maybe].astype(np.int64) << 32 | proposal)
    counts = np.bincount(votes & 0xFFFFFFFF, np.isin(votes >> 32, pages, kind="table"), len(proposed))
    repeated = np.zeros(len(lines.role), np.bool_)
    repeated[maybe] = (2 * counts >= samples.sizes[proposed >> 32]).take(proposal)
    repeated[lines.role == Role.ADDRESS] = False
    return repeated


def _in_template_margins(site: Site, lines: Lines, group: Array, repeated: Array) -> Array:
    """Flags for the lines of the margins that are template by their place and shape, whatever their words.

    The further from the content a margin stands, the less of it must be links and repeated lines.
    """
    page, start, stop, place, standing = _margins(site).T
    first, last = lines.at(page, start), lines.at(page, stop)
    inside, margin = ranges(first, last - first), np.arange(len(page)).repeat(last - first)
    is_stock = repeated[inside] | (lines.role[inside] == Role.LINK)
    size, stock, same, sentences = (
        np.bincount(margin, flags, len(page))
        for flags in (
            lines.role[inside] != Role.ADDRESS,
            is_stock,
            repeated[inside],
            ~is_stock & (lines.length[inside] >= _SENTENCE),
        )
    )
    kind = np.unique(group[page] << 32 | place, return_inverse=True)[1]

    def on_all_pages(counts: Array) -> Array:
        return np.asarray(np.bincount(kind, counts)[kind])

    pages = np.bincount(distinct(kind << 32 | page) >> 32)[kind]
    share_of_pages, share_of_stock = (
        pages / np.bincount(group)[group[page]],
        on_all_pages(stock) / on_all_pages(size).clip(1),
    )
    is_template = np.select(
        [standing == Standing.FURNITURE, standing == Standing.OUTSIDE],
        [(share_of_stock >= 0.3) | (share_of_pages >= 0.8), (share_of_stock >= 0.5) & (stock >= 0.3 * size)],
        (share_of_stock >= 0.6)
        & (4 * on_all_pages(same) >= on_all_pages(size))
        & (same > 0)
        & (sentences == 0),
    )
    is_template &= (pages >= _MIN_PAGES) & (share_of_pages >= 1 / 3)
    flags = np.zeros(len(lines.role), np.bool_)
    flags[inside[is_template[margin]]] = True
    return flags


def _margins(site: Site) -> Array:
    """A row for each: its page, and then the fields of a `Margin`."""
    pieces = []
    for shard, pages, rows in site.by_shard():
        counts = shard["margin_counts"][rows].astype(np.int64)
        own = shard.margins()[ranges(offsets(shard["margin_counts"])[rows], counts)]
        pieces.append(np.column_stack([pages.repeat(counts), own]).astype(np.int64))
    return np.concatenate(pieces)


def mark_template_links(site: Site, lines: Lines) -> None:
    """Flag as navigation the links that most pages of a host repeat outside their own prose."""
    links, host = site.links, _homes(site)
    uses, firsts, counts = _repeated_links(site, host)
    samples = Samples(host, np.flatnonzero(site.kinds == Kind.PAGE))
    examples = uses[firsts]
    hosts = host[links.source[examples]]
    others = samples.sizes[hosts] - (host[links.target[examples]] == hosts)  # a page need not link to itself
    common = 2 * counts >= others
    company = np.bincount(hosts[common], minlength=len(samples.sizes))[hosts]
    suspects = np.flatnonzero(common & ((company >= _MENU_LINKS) | (counts >= _EVERYWHERE * others)))
    suspects = suspects[stable_order(hosts[suspects])]
    labels = "".join(site.labels(links.label[examples[suspects]])).split("\0")
    studied, prose = -1, [""]
    for suspect, label in zip(suspects.tolist(), labels, strict=False):
        if hosts[suspect] != studied:
            studied = hosts[suspect]
            prose = [_own_prose(site, lines, page) for page in samples.of(studied).tolist()]
        text = read_label(label)[0]
        if not text or 2 * sum(text in page for page in prose) < len(prose):
            links.flags[uses[firsts[suspect] : firsts[suspect] + counts[suspect]]] |= NAVIGATION


def _repeated_links(site: Site, host: Array) -> tuple[Array, Array, Array]:
    """The links outside menus, with those that have one host, target and label side by side.

    Also gives the start and the size of each such run that is long enough to matter.
    """
    links = site.links
    plain = np.flatnonzero((links.flags & NAVIGATION == 0) & (links.source < len(site)))
    same = (host[links.source[plain]] << 32 | links.target[plain] + 1).view(np.uint64)
    same *= np.uint64(0x9E3779B97F4A7C15)
    same ^= site.resolved.label_digests[links.label[plain]]
    plain = plain[same.argsort()]
    same.sort()
    firsts = np.flatnonzero(starts_run(same))
    counts = np.diff(firsts, append=len(same))
    return plain, firsts[counts >= _MIN_PAGES], counts[counts >= _MIN_PAGES]


def _own_prose(site: Site, lines: Lines, page: int) -> str:
    shard, row = site.stored(page)
    roles = lines.role[lines.page_lines[page] : lines.page_lines[page + 1]]
    return "\n".join(compress(lines_of(shard.text_of(row)), (roles == Role.PROSE).tolist()))
