"""Small questions about the nodes of a parsed page."""

from collections import defaultdict
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}


def select(scope: LexborNode, selectors: Iterable[str]) -> list[LexborNode]:
    """The nodes below `scope` that match any of these, each once and in order."""
    if not (query := ", ".join(selectors)):
        return []
    nodes = by_identity(scope.css(query))
    nodes.pop(scope.mem_id, None)
    return list(nodes.values())


def by_identity(nodes: list[LexborNode]) -> dict[int, LexborNode]:
    """A query gives a node once for each selector that it matches. Comparing nodes would compare HTML."""
    return {node.mem_id: node for node in nodes}


def by_tag(nodes: list[LexborNode]) -> defaultdict[str | None, list[LexborNode]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[node.tag].append(node)
    return groups


def empty(node: LexborNode) -> None:
    """Take out all that is in a node. As after `decompose`, none of it has a parent any more."""
    while child := node.first_child:
        child.decompose()


def inside(node: LexborNode, tags: set[str]) -> bool:
    parent = node.parent
    while parent and parent.tag not in tags:
        parent = parent.parent
    return parent is not None


def words_of(node: LexborNode) -> str:
    return " ".join(node.text_lexbor().split())
