"""Sorts out what a page has that is not its text: code, menus, decoration, and what is closed or hidden."""

import re
from enum import Enum, auto

from selectolax.lexbor import LexborNode

from crawler.extract.nodes import inside

_NOT_TEXT = {
    "annotation",
    "annotation-xml",
    "noembed",
    "noframes",
    "rp",
    "rt",
    "script",
    "select",
    "style",
    "textarea",
}
_MENUS = {"footer", "nav", "noindex", "noscript"}
TAGS = _NOT_TEXT | _MENUS

_MENU_ROLES = {"navigation", "contentinfo", "search", "menu", "menubar", "dialog", "tooltip"}
_CONTAINERS = {"article", "dd", "div", "dl", "li", "ol", "pre", "section", "table", "tbody", "tr", "ul"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)

# Asking for an attribute's parts is slow, so each selector has a word that the page must have first.
_SELECTORS = {
    b"hidden": "[hidden], [aria-hidden=true]",
    b"none": "[style*=none i]",
    b"role=": "[role]",
    b"icon": "span[class*=icon], i[class*=icon]",
    b"-symbols": "[class*=-symbols]",
    b"linen": "[class*=linen]",
    b"line-n": "[class*=line-n]",
    b'class="ln': "[class^=ln]",
    b"gutter": "[class*=gutter]",
    b"nocontent": ".robots-nocontent",
    b"-ignore": "[data-pagefind-ignore], [data-search-ignore]",
    b"-exclude": "[data-search-exclude]",
    b"data-no": "[data-nosnippet], [data-noindex]",
}
_NOT_FOR_SEARCH = {"data-pagefind-ignore", "data-search-ignore", "data-search-exclude", "data-noindex"}
_ICON_CLASS = re.compile(r"(?:icons?|-symbols)\b")
_ICON_NAME = re.compile(r"\s*[a-z][a-z0-9_]*\s*")
_LINE_NUMBER_CLASS = re.compile(r"linen[ou]|line-n[ou]|\bln[rt]?\b|\blnum|gutter")
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none")
_NUMBERS = re.compile(r"[\d\s]+")

# Comments that switch a site's search engine off and on again, as several engines spell them.
_SWITCH = re.compile(
    r"<!--\s*(?:google(?P<google>off|on):\s*(?:index|all)|(?P<end>/?)(?:(?:htdig_|sphider_)?noindex|UdmComment))\s*-->",
    re.IGNORECASE,
)
_TEXT_OUTSIDE_TAGS = re.compile(r"(^|>)[^<>]+(?=<|\Z)")


class Noise(Enum):
    NOTHING = auto()  # it goes altogether
    MENU = auto()  # its text goes, and its links stay as navigation
    UNSEEN = auto()  # a reader must open it first, so its text counts for little


def selectors(markup: bytes, present: set[str]) -> list[str]:
    """Those that find all the nodes of this page that may be noise."""
    return [*TAGS & present, *(selector for word, selector in _SELECTORS.items() if word in markup)]


def judge(node: LexborNode) -> Noise | None:
    tag, attributes = node.tag, node.attributes
    if tag in _NOT_TEXT:
        return Noise.NOTHING
    if tag in _MENUS:
        return None if tag == "footer" and inside(node, {"article", "blockquote", "figure"}) else Noise.MENU
    classes, style = attributes.get("class") or "", attributes.get("style") or ""
    if (
        attributes.get("role") in _MENU_ROLES
        or _NOT_FOR_SEARCH & attributes.keys()
        or "robots-nocontent" in classes
    ):
        return Noise.MENU
    if attributes.get("hidden", "until-found") != "until-found" or _HIDDEN.search(style):
        return Noise.UNSEEN if tag in _CONTAINERS else Noise.MENU
    if attributes.get("aria-hidden") == "true" and tag != "a":  # an empty link may hold a heading's id
        return Noise.UNSEEN if tag in _CONTAINERS and _has_words(node) else Noise.NOTHING
    if "data-nosnippet" in attributes and tag in _CONTAINERS:
        return Noise.UNSEEN
    if _LINE_NUMBER_CLASS.search(classes) or _UNSELECTABLE.search(style):
        return Noise.NOTHING if _NUMBERS.fullmatch(node.text_lexbor()) else None
    if _ICON_CLASS.search(classes) and _is_icon_name(node.text_lexbor(), classes):
        return Noise.NOTHING
    return None


def _has_words(node: LexborNode) -> bool:
    return not _NUMBERS.fullmatch(node.text_lexbor())


def _is_icon_name(text: str, classes: str) -> bool:
    """An icon font draws a name such as `open_in_new` as a picture. Other icons have a label, or no text."""
    return bool(_ICON_NAME.fullmatch(text)) and ("_" in text or "icons" in classes or "symbols" in classes)


def is_gutter(code: str) -> bool:
    """Whether a code block is only the column of line numbers beside another."""
    return bool(_NUMBERS.fullmatch(code)) and code.split()[:3] == ["1", "2", "3"][: code.count("\n") + 1]


def without_switched_off(html: str) -> str:
    """The page without the text that comments mark as not for search. Its tags stay, to keep its shape."""
    pieces, start, is_off = [], 0, False
    for switch in _SWITCH.finditer(html):
        piece = html[start : switch.start()]
        pieces.append(_TEXT_OUTSIDE_TAGS.sub(r"\1 ", piece) if is_off else piece)
        start, is_off = switch.end(), (switch["google"] or "").lower() == "off" or switch["end"] == ""
    return "".join([*pieces, html[start:]])
