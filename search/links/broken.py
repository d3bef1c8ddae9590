"""The links that lead nowhere: to an address that is not there, or to a #fragment that their target lacks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crawler.extract.fragments import Fragments
from crawler.store.layout import read_label
from crawler.store.records import Kind
from indexer.read.index import Index


@dataclass(frozen=True, order=True)
class BrokenLink:
    page: str  # the id of the page that it stands on
    target: str
    text: str
    missing: str  # "page" or "fragment"


@dataclass(frozen=True)
class BrokenLinks:
    total: int
    links: list[BrokenLink]


def broken_links(index: Index) -> list[BrokenLink]:
    """Each once, in the order of their pages."""
    ids, labels = index.ids.all(), index.leftovers.broken_labels
    found = {
        BrokenLink(ids[page], address, read_label(label)[0], "page")
        for (page, address), label in zip(index.broken_links(), labels, strict=True)
    }
    for page, target, label in _to_missing_fragments(index):
        text, fragment = read_label(label)
        found.add(BrokenLink(ids[page], f"{ids[target]}#{fragment}", text, "fragment"))
    return sorted(found)


def by_target(links: list[BrokenLink]) -> dict[str, list[BrokenLink]]:
    """Missing pages before missing fragments, and of each the most linked first."""
    groups = defaultdict(list)
    for link in links:
        groups[link.target].append(link)
    return dict(
        sorted(groups.items(), key=lambda group: (group[1][0].missing != "page", -len(group[1]), group[0]))
    )


def _to_missing_fragments(index: Index) -> Iterator[tuple[int, int, str]]:
    """(page, target, label). They are sought only here, since no build or search needs them."""
    anchors, left = index.links_in, index.leftovers
    unfollowed = defaultdict(list)
    columns = left.unfollowed_sources.tolist(), left.unfollowed_targets.tolist(), left.unfollowed_labels
    for page, target, label in zip(*columns, strict=True):
        unfollowed[target].append((page, label))
    for target in np.flatnonzero(index.pages.kind == Kind.PAGE).tolist():
        fragments = Fragments(id for section in index.section_ids(target) for id in section.names)
        links = [(page, label) for page, label in unfollowed[target] if read_label(label)[1] not in fragments]
        for anchor, label in enumerate(anchors.labels_of(target), int(anchors.page_anchors[target])):
            if read_label(label)[1] not in fragments:
                links += [(page, label) for page in anchors.users(np.array([anchor]))[1].tolist()]
        yield from ((page, target, label) for page, label in links if page < index.size)
