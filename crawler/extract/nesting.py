"""Follows a page's nesting tag by tag, roughly as a browser would.

This is slow, so `crawler.extract.tags` calls it only when its own quick count is in doubt. That count is too
high for old pages that never close their `<font>` or `<b>`, and for scripts, which are full of "<".
"""

import re
from collections import defaultdict
from typing import NamedTuple

from crawler.base.errors import Refused
from crawler.base.limits import MAX_ATTRIBUTES, MAX_NESTING, TOO_DEEP, TOO_MANY_ATTRIBUTES

BLOCKS = (
    "address article aside blockquote button caption center dd details dialog dir div dl dt fieldset figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section summary table "
    "td th tr ul"
)
EMPTY = "area base br col embed hr img input link meta param source track wbr"
ENDED_BY_THE_NEXT = "a dd dt li option p td th tr"

_BLOCKS, _EMPTY, _ENDED = (frozenset(names.encode().split()) for names in (BLOCKS, EMPTY, ENDED_BY_THE_NEXT))
_LISTS = frozenset(b"dl ol select table ul".split())
_FORMATTING = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
_NAME = rb"[a-z][^\s/>]*+"
_ATTRIBUTE = rb"""(?:[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+)"""
_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(?P<end>/?)(?P<name>%b)%b*+\s*+(?P<empty>/?)>?"
    % (_NAME, _ATTRIBUTE),
    re.DOTALL | re.IGNORECASE,
)
CROWDED_TAG = re.compile(rb"<%b%b{%d}+" % (_NAME, _ATTRIBUTE, MAX_ATTRIBUTES + 1), re.IGNORECASE)


class _Element(NamedTuple):
    name: bytes
    content: int  # where its start tag ends
    block: int  # the depth of the nearest block
    inner_list: int  # and of the nearest list


def tamed(markup: bytes) -> bytes:
    """The markup, in a shape that the parser reads in linear time. Refuses what has no such shape.

    HTML ignores the slash of `<span/>`, and carries an unclosed `<font>` on past its paragraph. Thousands
    of either nest as deep as they are many, though the author meant a flat page: they get their end tags.
    """
    unended = _unended(markup)
    if len(unended) <= MAX_NESTING:
        return markup
    pieces, start = [], 0
    for place, name in sorted(unended):
        pieces.append(b"%b</%b>" % (markup[start:place], name))
        start = place
    return b"".join([*pieces, markup[start:]])


def _unended(markup: bytes) -> list[tuple[int, bytes]]:
    """The start of the content, and the name, of each element that the parser may leave open for ever."""
    unended = []
    stack = [_Element(b"", 0, 0, 0)]
    depths: defaultdict[bytes, list[int]] = defaultdict(list)
    for tag in _TAG.finditer(markup):
        if tag.end() - tag.start() > MAX_ATTRIBUTES and CROWDED_TAG.match(markup, tag.start()):
            raise Refused(TOO_MANY_ATTRIBUTES)
        name = (tag["name"] or b"").lower()
        if not name or name in _EMPTY:
            continue
        if tag["empty"] and name not in _ENDED:
            unended.append((tag.end(), name))
            continue
        if depths[name] and (tag["end"] or name in _ENDED):
            # An inline element's end does not reach out of a block, nor an item's out of an inner list.
            barrier = (
                stack[-1].block if name not in _BLOCKS else stack[-1].inner_list if name in _ENDED else 0
            )
            if (depth := depths[name][-1]) >= barrier:
                while len(stack) > depth:
                    inner = stack.pop()
                    depths[inner.name].pop()
                    if len(stack) > depth and inner.name in _FORMATTING:
                        unended.append((inner.content, inner.name))
        if not tag["end"]:
            depth, outer = len(stack), stack[-1]
            if depth > MAX_NESTING:
                raise Refused(TOO_DEEP)
            depths[name].append(depth)
            block = depth if name in _BLOCKS else outer.block
            stack.append(_Element(name, tag.end(), block, depth if name in _LISTS else outer.inner_list))
    return unended
