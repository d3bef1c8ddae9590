"""Finds the blocks that lie around a page's content, and names their places.

Only the whole site can tell which of them are its template: see `crawler.site.templates`.
"""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from crawler.base.arrays import digest
from crawler.extract.nodes import words_of
from crawler.store.records import Standing

_BLOCKS = {
    "address",
    "aside",
    "center",
    "div",
    "dl",
    "form",
    "header",
    "ol",
    "p",
    "section",
    "table",
    "td",
    "tr",
    "ul",
}
_NEIGHBOURS = 8  # nodes, on each side
_CANDIDATES = 12  # headings
_MAX_DEPTH = 40
_FURNITURE = re.compile(
    r"(?:^|[^a-z])(?:ads?|advert\w*|aside|banner|breadcrumbs?|complementary|cookies?|foot(?:er)?|header|masthead|menu"
    r"|nav\w*|pager|pagination|promo\w*|related|share|side(?:bar)?|social|toolbar|topbar|widgets?)(?![a-z])"
)
_DIGITS = str.maketrans("", "", "0123456789")


def own_heading(title: str, headings: list[LexborNode]) -> LexborNode | None:
    """The heading that names the page: the one that is most of its title, or else the highest."""
    title = " ".join(title.split())

    def worth(heading: LexborNode) -> tuple[bool, int, int]:
        words = words_of(heading).rstrip(" ¶§#")
        return (
            bool(words) and title.startswith(words),
            len(words) * (words in title),
            -ord((heading.tag or "")[1]),
        )

    return max(headings[:_CANDIDATES], key=worth, default=None)


def find_margins(body: LexborNode, heading: LexborNode | None) -> list[tuple[LexborNode, int, Standing]]:
    """Each margin, with its place: a number that is the same for that block on other pages.

    The content is the smallest block that has both the page's heading and most of its text.
    """
    ancestors = list(_ancestors(heading, body))
    path = ancestors[:_MAX_DEPTH]
    depth = min(max(_first_with_most([*ancestors, body]), 1), len(path)) if heading else 0
    content = path[depth] if depth < len(path) else body
    on_path = {node.mem_id for node in path}
    found: dict[int, tuple[LexborNode, int, Standing]] = {}

    def consider(nodes: Iterator[LexborNode], side: str, standing: Standing) -> None:
        for node in islice(nodes, _NEIGHBOURS):
            if node.mem_id in on_path:
                break
            if (tag := node.tag) in _BLOCKS and node.mem_id not in found:
                given = node.attributes.get
                place, is_furniture = _place(side, tag, given("role"), given("id"), given("class"))
                if is_furniture or tag != "p" or standing is not Standing.EDGE:
                    found[node.mem_id] = node, place, Standing.FURNITURE if is_furniture else standing

    consider(_onwards(content.first_child), "first", Standing.EDGE)
    consider(_backwards(content.last_child), "last", Standing.EDGE)
    outside = Standing.OUTSIDE
    for node in path[depth:]:
        if node.tag == "main" or node.attrs.get("role") == "main":
            outside = Standing.FURNITURE
        consider(_backwards(node.prev), "before", outside)
        consider(_onwards(node.next), "after", outside)
    return list(found.values())


@lru_cache(maxsize=4096)
def _place(*description: str | None) -> tuple[int, bool]:
    """A block's place, and whether it is named as furniture."""
    name = " ".join(filter(None, description)).lower()
    return digest(name.translate(_DIGITS)) >> 33, bool(_FURNITURE.search(name))


def _first_with_most(nested: list[LexborNode]) -> int:
    """The place of the first of these nodes, each the child of the next, with over half the last one's text.

    What each adds to the one before is weighed from both ends, always on the lighter side. The answer lies
    where the two meet, so little of the content itself need be read.
    """
    ids = {node.mem_id for node in nested}
    unweighed = deque(
        [
            (place, child)
            for place, node in enumerate(nested)
            for child in node.iter(include_text=True)
            if child.mem_id not in ids
        ]
    )
    low, high, inner, outer = 0, len(nested) - 1, 0, 0
    while unweighed and low < high:
        if inner <= outer:
            low, node = unweighed.popleft()
            inner += _size(node)
        else:
            high, node = unweighed.pop()
            outer += _size(node)
    return low if inner > outer else high


def _size(node: LexborNode) -> int:
    """About how many characters it shows."""
    text = node.text_lexbor() if node.is_text_node or node.is_element_node else ""
    return len(text) - text.count(" ") - text.count("\f")


def _ancestors(node: LexborNode | None, body: LexborNode) -> Iterator[LexborNode]:
    while node and node.mem_id != body.mem_id:
        yield node
        node = node.parent


def _onwards(node: LexborNode | None) -> Iterator[LexborNode]:
    while node:
        if node.is_element_node:
            yield node
        node = node.next


def _backwards(node: LexborNode | None) -> Iterator[LexborNode]:
    while node:
        if node.is_element_node:
            yield node
        node = node.prev
