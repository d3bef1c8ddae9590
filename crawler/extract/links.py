"""Reads a page's links: their words, and whether its author stands behind them."""

import re
from typing import TypeAlias

from selectolax.lexbor import LexborNode

from crawler.extract.nodes import empty, inside, select
from crawler.store.records import NAVIGATION, NOFOLLOW, TRANSLATION

COMMENT_WORDS = {"comment", "Comment"}
EMBEDDED = {"area", "frame", "iframe"}

_PERMALINK_SIGNS = {"¶", "§", "#", "🔗", "\u200b"}
_NOTE_MARKER = re.compile(r"\[?(?:\d+|[a-z]|[*†‡]+)\]?")
_UNENDORSED = {"nofollow", "ugc", "sponsored"}
_PAGING = {"next", "prev", "previous", "up"}

_MAY_BE_COMMENTS = "[class*=omment], [id*=omment], [itemprop=comment]"
_BLOCKS = {
    "article",
    "aside",
    "blockquote",
    "dd",
    "div",
    "dl",
    "li",
    "ol",
    "p",
    "section",
    "table",
    "td",
    "tr",
    "ul",
}
# "comment-body" and "blogComments", but not "has-comments" or "comments-open", which describe a whole post.
_COMMENT_NAME = re.compile(
    r"(?!(?:has|no|with|allow|show|tag|category)[-_])(?:[a-z]+[-_]*)?comments?"
    r"(?:[-_]*(?:area|block|body|box|container|content|entry|item|list|section|text|thread|wrap(?:per)?|\d+))?",
    re.IGNORECASE,
)


RawLink: TypeAlias = tuple[
    str, str, int
]  # its href, text and flags. Naming them would cost a tenth of the time


def read_links(scope: LexborNode, embedded: set[str]) -> tuple[list[LexborNode], list[RawLink]]:
    """The links below `scope`, and their nodes. Permalinks and footnote markers lose their text."""
    nodes, links = [], []
    for node in scope.css("a[href]"):
        attributes = node.attributes
        href, text = (
            attributes.get("href") or attributes.get("xlink:href") or "",
            " ".join(node.text_lexbor().split()),
        )
        if not text:
            if href[:1] == "#":
                continue
            text = _picture_text(node, attributes)
        elif len(text) <= 5 and "#" in href and (text in _PERMALINK_SIGNS or _marks_a_note(node, text)):
            empty(node)
            continue
        nodes.append(node)
        links.append(
            (href, text, _flags(attributes) if "rel" in attributes or "accesskey" in attributes else 0)
        )
    for node in select(scope, embedded):
        attributes = node.attributes
        if href := attributes.get("href") or attributes.get("src") or "":
            nodes.append(node)
            links.append((href, _picture_text(node, attributes), _flags(attributes)))
    return nodes, links


def links_in_comments(body: LexborNode) -> set[int]:
    """The `mem_id` of each link that a reader, rather than the author, put on the page."""
    links: set[int] = set()
    replies: set[int] = set()  # within a comment that has been seen
    for node in select(body, [_MAY_BE_COMMENTS]):
        if node.mem_id not in replies and _is_comment(node):
            links.update(link.mem_id for link in node.css("a[href]"))
            replies.update(reply.mem_id for reply in node.css(_MAY_BE_COMMENTS))
    return links


def _is_comment(node: LexborNode) -> bool:
    if node.tag not in _BLOCKS:
        return False
    attributes = node.attributes
    names = (attributes.get("class") or "").split()
    # In a manual, a section's id is its subject.
    if node.tag != "section" and not any("sect" in name or "refentry" in name for name in names):
        names.append(attributes.get("id") or "")
    return (
        (attributes.get("itemprop") == "comment" or any(map(_COMMENT_NAME.fullmatch, names)))
        and not inside(node, {"pre", "code"})
        and not node.css_first("h1, main")
    )


def _marks_a_note(node: LexborNode, text: str) -> bool:
    if not _NOTE_MARKER.fullmatch(text):
        return False
    around = (node.parent, node.first_child)
    return node.attrs.get("role") == "doc-noteref" or any(each and each.tag == "sup" for each in around)


def _picture_text(node: LexborNode, attributes: dict[str, str | None]) -> str:
    """The words of a link that shows none."""
    alt = " ".join(picture.attrs.get("alt") or "" for picture in node.css("[alt]")).strip()
    return " ".join((alt or attributes.get("aria-label") or attributes.get("title") or "").split())


def _flags(attributes: dict[str, str | None]) -> int:
    relations = set((attributes.get("rel") or "").lower().split())
    flags = NOFOLLOW if relations & _UNENDORSED else 0
    if relations & _PAGING or "accesskey" in attributes:
        flags |= NAVIGATION
    if "alternate" in relations and "hreflang" in attributes:
        flags |= NAVIGATION | TRANSLATION
    return flags
