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

# Each selector is under a word that a page must have for it to match.
_SELECTORS = {
    "hidden": "[hidden], [aria-hidden=true]",
    "display": "[style]",
    "DISPLAY": "[style]",
    "user-select": "[style]",
    "role=": "[role]",
    "icons": "[class*=icons]",
    "-symbols": "[class*=-symbols]",
    "lineno": "[class*=lineno]",
    "linenum": "[class*=linenum]",
    "line-no": "[class*=line-no]",
    "line-num": "[class*=line-num]",
    '="lnt': "[class^=ln]",
    '="ln"': "[class^=ln]",
    '="lnum': "[class^=ln]",
    "=lnt>": "[class^=ln]",
    "gutter": "[class*=gutter]",
    "nocontent": ".robots-nocontent",
    "pagefind-ignore": "[data-pagefind-ignore]",
    "search-ignore": "[data-search-ignore]",
    "search-exclude": "[data-search-exclude]",
    "data-noindex": "[data-noindex]",
    "nosnippet": "[data-nosnippet]",
}
SWITCH_WORDS = {"googleoff", "noindex", "UdmComment"}
WORDS = {*_SELECTORS, *SWITCH_WORDS}
_NOT_FOR_SEARCH = {"data-pagefind-ignore", "data-search-ignore", "data-search-exclude", "data-noindex"}
_ICON_CLASS = re.compile(r"(?:icons|-symbols)\b")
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


def selectors(words: set[str], tags: set[str]) -> set[str]:
    """Those that find all that may be noise on a page with these words and tags."""
    return TAGS & tags | {_SELECTORS[word] for word in words & _SELECTORS.keys()}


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
    # An icon font draws a name such as `open_in_new` as a picture.
    return Noise.NOTHING if _ICON_CLASS.search(classes) and _ICON_NAME.fullmatch(node.text_lexbor()) else None


def _has_words(node: LexborNode) -> bool:
    return not _NUMBERS.fullmatch(node.text_lexbor())


def is_gutter(code: str) -> bool:
    """Whether a code block is only the column of line numbers beside another."""
    numbers = code.split() if _NUMBERS.fullmatch(code) else []
    return len(numbers) > 1 and numbers == list(map(str, range(1, len(numbers) + 1)))


def without_switched_off(html: str) -> str:
    """The page without the text that comments mark as not for search. Its tags stay, to keep its shape."""
    pieces, start, is_off = [], 0, False
    for switch in _SWITCH.finditer(html):
        piece = html[start : switch.start()]
        pieces.append(_TEXT_OUTSIDE_TAGS.sub(r"\1 ", piece) if is_off else piece)
        start, is_off = switch.end(), (switch["google"] or "").lower() == "off" or switch["end"] == ""
    return "".join([*pieces, html[start:]])
