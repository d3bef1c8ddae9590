"""Which #fragments lead somewhere on a page."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from urllib.parse import unquote

from crawler.urls import fragment_name

# The top of the page, and what is meant for a script: "#!/route", "#/route", "#tab=2", "#0".
_NO_ELEMENT = re.compile(r"|top|0|[!/].*|.*=.*", re.IGNORECASE)
_LINE_RANGE = re.compile(r"(L?\d+)-L?\d+")  # of source code, whose lines have ids


@lru_cache(maxsize=2**12)
def link_fragment(written: str) -> str:
    """What follows a link's "#", in the form in which ids are stored."""
    return written if written.isalnum() else fragment_name(unquote(written))


class Fragments:
    """The ids of a page's elements, which may be asked for a link's fragment, as it is written or stored."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = set(ids)

    def __contains__(self, fragment: str) -> bool:
        if fragment in self._ids:
            return True
        fragment = fragment.partition(":~:")[0]
        if lines := _LINE_RANGE.fullmatch(fragment):
            fragment = lines[1]
        return bool(_NO_ELEMENT.fullmatch(fragment)) or link_fragment(fragment) in self._as_linked

    @cached_property
    def _as_linked(self) -> set[str]:
        """An id may have escapes of its own."""
        return set(map(link_fragment, self._ids))
