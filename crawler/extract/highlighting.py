"""Takes the colours out of highlighted code before it is parsed.

Pygments and its kin wrap every token in a `<span>` with a short class. In a manual those are half of all
elements, and cost more to parse and to walk than to cut out.
"""

import re

WORD = "highlight"  # which such a page has
# Not a line's number, and nothing that would run together with its neighbours into a tag or an entity.
_TOKEN = re.compile(
    rb'<span class="(?<![&<]<span class=")(?!ln)\w{1,3}">([^<&\r]*+(?:&#?\w+;[^<&\r]*+)*+)</span>'
)


def without_colours(source: bytes) -> bytes:
    return b"".join(_TOKEN.split(source))  # far quicker than `sub`
