"""The part of a page that its user says is content, by CSS selectors."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from crawler.base.errors import InlinkError

if TYPE_CHECKING:  # an index's options hold a selection, and a search must not load the parser
    from selectolax.lexbor import LexborNode


class Selection(NamedTuple):
    content: tuple[str, ...] = ()  # a page that has none of these is read whole
    ignore: tuple[str, ...] = ()

    def misses(self, body: "LexborNode") -> bool:
        return bool(self.content) and body.css_first(", ".join(self.content)) is None

    def left_out(self, body: "LexborNode") -> Iterator["LexborNode"]:
        """The nodes to take out of the page. The caller may remove each before it asks for the next."""
        if self.ignore:
            ignored = {node.mem_id: node for node in body.css(", ".join(self.ignore))}
            yield from (node for node in reversed(ignored.values()) if node.mem_id != body.mem_id)
        if self.content:
            yield from _all_but(body, body.css(", ".join(self.content)))


WHOLE_PAGE = Selection()


def check_selector(option: str, selector: str) -> None:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise InlinkError(
            f"{option} {selector} is not a CSS selector; write one such as 'div.post'"
        ) from None


def _all_but(body: "LexborNode", wanted: list["LexborNode"]) -> Iterator["LexborNode"]:
    kept = {node.mem_id for node in wanted}
    ancestors: set[int] = set()
    for node in wanted:
        while (parent := node.parent) and parent.mem_id not in ancestors:
            ancestors.add(parent.mem_id)
            node = parent
    pending = [body] if wanted and body.mem_id not in kept else []
    while pending:
        for child in list(pending.pop().iter(include_text=True)):
            if child.mem_id in kept:
                child.insert_after("\f")
            elif child.mem_id in ancestors:
                pending.append(child)
            else:
                yield child
