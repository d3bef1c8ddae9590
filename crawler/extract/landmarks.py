"""Finds a page's headings, and the elements that a link can point at."""

from itertools import dropwhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.extract.nodes import HEADINGS, by_identity, inside

_START_SECTIONS = HEADINGS | {"dt"}  # a term does only if it has an id


class Landmarks:
    def __init__(self, tree: LexborHTMLParser, tags: set[str]) -> None:
        """`tags` are those that the page may have."""
        found = tree.css(", ".join(["[id], a[name]", *tags & HEADINGS]))
        self._all: list[tuple[LexborNode, str, str | None]] = []
        ids, names = [], []
        for node in by_identity(found).values():
            tag, id = node.tag, node.id
            if id:
                ids.append(id)
            if tag == "a" and (name := node.attributes.get("name")):
                names.append(name)
                id = id or name
            self._all.append((node, id or "", tag))
        self.ids = ids + names  # all that a link's #fragment may name

    def remaining(self) -> tuple[list[LexborNode], list[str], list[str]]:
        """Those still in the body, their names, and the tags of those that start a section."""
        in_body = dropwhile(lambda each: not inside(each[0], {"body"}), self._all)
        kept = [each for each in in_body if each[0].parent]
        tags = [tag if tag in _START_SECTIONS and node.text_lexbor().strip() else "" for node, _, tag in kept]
        return [node for node, _, _ in kept], [name for _, name, _ in kept], tags
