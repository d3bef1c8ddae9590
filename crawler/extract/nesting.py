"""Follows a page's nesting tag by tag, roughly as a browser would.

This is slow, so `crawler.extract.tags` calls it only when its own quick count is in doubt. That count is too
high for old pages that never close their `<font>` or `<b>`, and for scripts, which are full of "<".
"""

import re
from collections import defaultdict

from crawler.base.limits import MAX_NESTING

BLOCKS = (
    "address article aside blockquote button caption center dd details dialog dir div dl dt fieldset figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol option p pre section summary table "
    "td th tr ul"
)
EMPTY = "area base br col embed hr img input link meta param source track wbr"
ENDED_BY_THE_NEXT = "a dd dt li option p td th tr"

_BLOCKS, _EMPTY, _ENDED = (frozenset(names.encode().split()) for names in (BLOCKS, EMPTY, ENDED_BY_THE_NEXT))
_LISTS = frozenset(b"dl ol select table ul".split())
_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*)([^<>]*)",
    re.DOTALL | re.IGNORECASE,
)


def is_too_deep(markup: bytes) -> bool:
    stack: list[tuple[bytes, int, int]] = [(b"", 0, 0)]  # each with the depths of the nearest block and list
    depths: defaultdict[bytes, list[int]] = defaultdict(list)
    for tag in _TAG.finditer(markup):
        name = (tag[3] or b"").lower()
        if not name or name in _EMPTY or (tag[4].endswith(b"/") and name not in _BLOCKS):
            continue
        if depths[name] and (tag[2] or name in _ENDED):
            _, block, inner_list = stack[-1]
            # An inline element's end does not reach out of a block, nor an item's out of an inner list.
            barrier = block if name not in _BLOCKS else inner_list if name in _ENDED else 0
            if (depth := depths[name][-1]) >= barrier:
                while len(stack) > depth:
                    depths[stack.pop()[0]].pop()
        if not tag[2]:
            depth, (_, block, inner_list) = len(stack), stack[-1]
            if depth > MAX_NESTING:
                return True
            depths[name].append(depth)
            stack.append((name, depth if name in _BLOCKS else block, depth if name in _LISTS else inner_list))
    return False
