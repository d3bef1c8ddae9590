"""Knows two kinds of page by how they read: a server's error page, and a message in an archive."""

import re
from collections.abc import Callable

from crawler.extract.dates import read_date

_ERROR = (
    r"(?:(?:http |error ){0,2}(?:40[0134]|410|50[0234])(?: error)?|oops|sorry|error"
    r"|(?:(?:this |that |the )?(?:page|file|document|object) )?"
    r"(?:not|was not|can ?not be|can t be|could not be) found"
    r"|(?:this |that )?page (?:does not|doesn t) exist|nothing (?:was )?found|forbidden|access denied"
    r"|internal server error|service (?:temporarily )?unavailable|bad gateway|gateway time ?out"
    r"|seite nicht gefunden|page (?:non trouvée|introuvable)|página no encontrada|страница не найдена)"
)
_ERROR_NAME = re.compile(rf"{_ERROR}(?: {_ERROR}){{0,3}}")
_SURE_SIGN = re.compile(r"\d|found|exist|server|unavailable|gateway|gefunden|trouv|encontrada|найдена")
_TITLE_PARTS = re.compile(r"\s[-–—|·•»]\s|::")
_MAX_ERROR_PAGE = 400  # characters, besides links
_NAMED_FOR_AN_ERROR = re.compile(
    r"(?<!\d)[45][01]\d(?!\d)|not.?found|error|unavailable|gateway", re.IGNORECASE
)

_REPLY = re.compile(r"(?:\[[^\]]*\]\s*)?(?:re|aw|sv)\s*:", re.IGNORECASE)
_THREADING = re.compile(
    r"^\W*(?:(?:next|prev(?:ious)?)[ -](?:message|in thread|by thread|by date)"
    r"|in.reply.to|follow-ups|message-id)\b"
    r"|^\W*from:.*(?:\n.*){0,5}?\n\W*(?:date|subject):",
    re.IGNORECASE | re.MULTILINE,
)
_HINTS = ("message", "thread", "by date", "reply", "follow-ups", "from:")  # far quicker to look for
_EDGE = 16  # lines
_SHORT = 100  # characters


def is_error_page(title: str, heading: str, prose_size: Callable[[], int]) -> bool:
    if not _SURE_SIGN.search(f"{title} {heading}".lower()) or prose_size() > _MAX_ERROR_PAGE:
        return False
    for name in (*_TITLE_PARTS.split(title[:200]), heading[:200]):
        words = " ".join(re.findall(r"\w+", name.lower()))
        if _ERROR_NAME.fullmatch(words) and _SURE_SIGN.search(words):
            return True
    return False


def may_describe_an_error(page_id: str) -> bool:
    """Whether the address too names an error, as that of an entry in a manual of status codes does."""
    return bool(_NAMED_FOR_AN_ERROR.search("/".join(page_id.rsplit("/", 2)[-2:])))


def is_message(title: str, lines: list[str]) -> bool:
    edges = "\n".join([line[:_SHORT] for line in lines[:_EDGE] + lines[-_EDGE:]])
    return bool(
        _REPLY.match(title) or (any(map(edges.lower().__contains__, _HINTS)) and _THREADING.search(edges))
    )


def message_date(lines: list[str]) -> int:
    """From the message's header, in which a date has a time of day or a label."""
    dated = (line for line in lines[:_EDGE] if len(line) < 2 * _SHORT and re.search(r"\d:\d\d|^Date", line))
    return next(filter(None, map(read_date, dated)), 0)
