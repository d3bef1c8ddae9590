"""Points the addresses in a mirrored page or stylesheet at this server, and leaves all else as it is.

Root-relative and absolute addresses would miss the mirror otherwise, and a sandboxed page sends no
Referer that could say where it meant. Tags are edited where they stand, since a parser that writes
the page anew also changes its doctype, its encoding and its mistakes, and with them its looks.
"""

import re
from collections.abc import Callable
from html import escape, unescape
from typing import TypeAlias

from crawler.urls import Place

# The new address for an href on a page at some place, or None to leave it.
Resolver: TypeAlias = Callable[[Place, str], str | None]

_LINKS = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "form": "action"}
_ASSETS = {
    "href": {"link", "image", "use"},
    "xlink:href": {"image", "use"},
    "src": {"img", "script", "source", "video", "audio", "track", "embed", "input"},
    "data-src": {"img"},  # loaded lazily by a script
    "data": {"object"},
    "poster": {"video"},
    "background": {"body", "table", "tr", "td", "th"},
}
_FRAMES = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_LOADED = re.compile("stylesheet|icon|preload", re.IGNORECASE)  # of the relations of a <link>
_CHECKS = "crossorigin", "integrity"  # a page without an origin passes neither

# Whatever starts also matches, if only up to the end of the page, so that no input is scanned twice.
_TAG = re.compile(
    r"""<!(?=--).*?(?:--!?>|\Z)
    | <(?P<name> (?P<raw>script|style|textarea|title|xmp)(?=[\s>]) | [a-z][^\s/>]*+ )
      (?P<attributes> (?: [^>=]++ | =\s*+ (?: "[^"]*+"? | '[^']*+'? | [^\s>]*+ ) )*+ ) (?P<end> >? )
      (?(raw) (?P<text> (?<=/>) | .*? (?= </(?P=raw) | \Z ) ) )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_REFERENCE = re.compile(r"&#?\w+;")  # without the semicolon, as in "?a=1&copy=2", it is none
_REFRESH = re.compile(r"""[\d.\s]*+[;,]?\s*+(?:url\s*+=\s*+)?['"]?([^'"]++)""", re.IGNORECASE)
_CSS_ADDRESS = re.compile(
    r"""(url\(\s*+|@import\s*+(?=["']))(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s"'()]++))""", re.IGNORECASE
)
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*?)(,+(?:\s|$)|\s[^,]*|$)")


def relink_css(css: str, place: Place, asset: Resolver) -> str:
    def relinked(match: re.Match[str]) -> str:
        address = asset(place, match[2] or match[3] or match[4] or "")
        return f'{match[1]}"{address}"' if address else match[0]

    return _CSS_ADDRESS.sub(relinked, css)


class RelinkedPage:
    """A page with its addresses changed, and what was seen on the way."""

    def __init__(self, html: str, place: Place, link: Resolver, asset: Resolver) -> None:
        self._place, self._link, self._asset = place, link, asset
        self._has_base = False
        self.has_scripts = False
        self.framed: list[str] = []  # the addresses that it shows within itself
        self.refresh = ""  # where it sends its reader on to
        self.html = _TAG.sub(self._tag, html)

    def starting_with(self, script: str) -> str:
        """The page with this element before any of its own."""
        tags = (tag for tag in _TAG.finditer(self.html) if tag["name"])
        first = next(
            (tag.start() for tag in tags if tag["name"].lower() not in ("html", "head")), len(self.html)
        )
        return self.html[:first] + script + self.html[first:]

    def _tag(self, tag: re.Match[str]) -> str:
        if not tag["name"] or not (tag["attributes"] or tag["raw"]):
            return tag[0]
        element, text = tag["name"].lower(), tag["text"] or ""
        written = list(_ATTRIBUTE.finditer(tag["attributes"]))
        values = {each[1].lower(): _value(each) for each in reversed(written)}  # of two, the first holds
        changes = self._changes(element, values)
        if element == "style":
            text = relink_css(text, self._place, self._asset)
        self._note(element, values | changes)

        def rewritten(attribute: re.Match[str]) -> str:
            name = attribute[1].lower()
            if name in _CHECKS or (element, name) == ("base", "href"):
                return ""
            return f'{name}="{escape(changes[name])}"' if name in changes else attribute[0]

        return f"<{tag['name']}{_ATTRIBUTE.sub(rewritten, tag['attributes'])}{tag['end']}{text}"

    def _changes(self, element: str, values: dict[str, str]) -> dict[str, str]:
        if element == "base" and "href" in values and not self._has_base:
            self._place, self._has_base = self._place.with_base(values["href"].strip()), True
        if element == "link" and not _LOADED.search(values.get("rel", "")):
            return {}
        changes = {name: self._relinked(element, name, value) for name, value in values.items()}
        if element == "meta" and (match := _refresh(values)):
            self.refresh = self._link(self._place, match[1]) or ""
            changes["content"] = self.refresh and match.string[: match.start(1)] + self.refresh
        return {name: value for name, value in changes.items() if value and value != values[name]}

    def _relinked(self, element: str, name: str, value: str) -> str | None:
        place, asset = self._place, self._asset
        if name == _LINKS.get(element):
            return self._link(place, value)
        if element in _ASSETS.get(name, ()):
            return asset(place, value)
        if name == "srcset":
            return _SRCSET_ENTRY.sub(lambda entry: (asset(place, entry[1]) or entry[1]) + entry[2], value)
        return relink_css(value, place, asset) if name == "style" else None

    def _note(self, element: str, values: dict[str, str]) -> None:
        if element in _FRAMES:
            self.framed.append(values.get(_FRAMES[element], ""))
        self.has_scripts = (
            self.has_scripts
            or element == "script"
            or any(name.startswith("on") or value.startswith("javascript:") for name, value in values.items())
        )


def _value(attribute: re.Match[str]) -> str:
    value = attribute[2] or attribute[3] or attribute[4] or ""
    return _REFERENCE.sub(lambda reference: unescape(reference[0]), value)


def _refresh(meta: dict[str, str]) -> re.Match[str] | None:
    return (
        _REFRESH.match(meta.get("content", "")) if meta.get("http-equiv", "").lower() == "refresh" else None
    )
