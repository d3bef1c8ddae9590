"""Finds a site's template, marked up as such or not: what most of its pages repeat."""

from collections import Counter
from itertools import chain

import numpy as np

from crawler.base.arrays import Array, Numbering, changes, offsets, stable_order
from crawler.site.site import Site
from crawler.store.layout import lines_of, read_label, read_sections
from crawler.store.records import NAVIGATION, Kind
from crawler.store.shards import Shard

SAMPLE = 24  # pages that are read to learn a template
_EDGE = 8000  # characters
_MIN_PAGES = 3  # that must repeat something
_MIN_FOLDER = 12  # pages that a top folder needs to be studied apart from its host
# A link that most pages share may just be popular. It is part of a menu if it has company, or is everywhere.
_MENU_LINKS = 3
_EVERYWHERE = 0.95


def template_groups(site: Site) -> Array:
    """For each page, a number shared with the pages that are likely to have the same template."""
    host = site.hosts[1].astype(np.int64)
    folders = [
        _top_folder(page_id, bool(site.hosts[0][number]))
        for page_id, number in zip(site.ids, host.tolist(), strict=True)
    ]
    folder = Numbering()(folders)
    large = np.bincount(folder)[folder] >= _MIN_FOLDER
    group = np.where(site.kinds == Kind.PAGE, (host + 1) << 32 | np.where(large, folder + 1, 0), 0)
    return np.unique(group, return_inverse=True)[1]


def _top_folder(page_id: str, has_host: bool) -> str:
    depth = 2 if has_host else 1
    parts = page_id.rpartition("://")[2].split("/", depth)
    return "/".join(parts[:-1])


class Samples:
    """A few evenly spread pages of each group."""

    def __init__(self, group: Array, kinds: Array) -> None:
        pages = np.flatnonzero(kinds == Kind.PAGE)
        self._pages = pages[stable_order(group[pages])]
        self.sizes = np.bincount(group[pages], minlength=int(group.max(initial=0)) + 1)
        self._bounds = offsets(self.sizes)

    def of(self, group: int) -> Array:
        size = int(self.sizes[group])
        count = min(size, SAMPLE) if size >= _MIN_PAGES else 0
        return np.asarray(self._pages[self._bounds[group] + np.arange(count) * size // max(count, 1)])


def edges_of(shard: Shard, row: int) -> str:
    """A page's text, but of a long one only its two ends: that is where a template is."""
    size = shard.text_size(row)
    if size <= 2 * _EDGE:
        return shard.text_of(row)
    return shard.text_of(row, 0, _EDGE) + shard.text_of(row, size - _EDGE)


def template_lines(texts: list[str]) -> frozenset[str]:
    """The lines that at least half of these pages have."""
    counts = Counter(chain.from_iterable(set(lines_of(text)) for text in texts))
    needed = max(_MIN_PAGES, len(texts) / 2)
    return frozenset(line for line, count in counts.items() if count >= needed)


def mark_template_links(site: Site) -> None:
    """Flag as navigation the links that most pages of a host repeat outside their own prose."""
    links, host = site.links, site.hosts[1]
    plain = np.flatnonzero((links.flags & NAVIGATION == 0) & (links.source < len(site)))
    link_host = host[links.source[plain]]
    place = (
        link_host.astype(np.uint64) << np.uint64(32) | links.target[plain].astype(np.uint64)
    ) + np.uint64(1)
    same = place * np.uint64(0x9E3779B97F4A7C15) ^ links.label[plain]
    order = same.argsort()
    firsts = np.flatnonzero(changes(same[order]))
    counts = np.diff(np.append(firsts, len(order)))
    samples = Samples(host, site.kinds)
    examples, hosts = plain[order[firsts]], link_host[order[firsts]]
    others = samples.sizes[hosts] - (host[links.target[examples]] == hosts)  # a page need not link to itself
    common = (counts >= _MIN_PAGES) & (2 * counts >= others)
    company = np.bincount(hosts[common], minlength=len(samples.sizes))[hosts]
    suspects = np.flatnonzero(common & ((company >= _MENU_LINKS) | (counts >= _EVERYWHERE * others)))
    suspects = suspects[stable_order(hosts[suspects])]
    labels = "".join(site.labels(links.label_number[examples[suspects]])).split("\0")
    studied, prose = -1, [""]
    for suspect, label in zip(suspects.tolist(), labels, strict=False):
        if hosts[suspect] != studied:
            studied = hosts[suspect]
            prose = _own_prose([edges_of(*site.stored(page)) for page in samples.of(studied).tolist()])
        text = read_label(label)[0]
        if not text or 2 * sum(text in page for page in prose) < len(prose):
            links.flags[plain[order[firsts[suspect] : firsts[suspect] + counts[suspect]]]] |= NAVIGATION


def _own_prose(texts: list[str]) -> list[str]:
    template = template_lines(texts)
    return [
        "\n".join(line for section in read_sections(text) for line in section.prose if line not in template)
        for text in texts
    ]
