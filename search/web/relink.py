"""Points the addresses in a mirrored page or stylesheet at this server.

Root-relative and absolute addresses would miss the mirror otherwise, and a sandboxed page sends no
Referer that could say where it meant.
"""

import re
from collections.abc import Callable
from typing import TypeAlias

from selectolax.lexbor import LexborHTMLParser

from crawler.urls import Place

# The new address for an href on a page at some place, or None to leave it.
Resolver: TypeAlias = Callable[[Place, str], str | None]

_LINKS = {"href": "a[href], area[href]", "src": "frame[src], iframe[src]"}
_ASSETS = {
    "href": "link[rel~=stylesheet i], link[rel*=icon i], link[rel~=preload i], image[href], use[href]",
    "src": "img, script, source, video, audio, track, embed, input",
    "data-src": "img[data-src]",  # loaded lazily by a script
    "data": "object",
    "poster": "video",
    "background": "[background]",
}
_CSS_ADDRESS = re.compile(
    r"""(url\(\s*+|@import\s*+(?=["']))(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s"'()]++))""", re.IGNORECASE
)
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*?)(,+(?:\s|$)|\s[^,]*|$)")


def relink_css(css: str, place: Place, asset: Resolver) -> str:
    def relinked(match: re.Match[str]) -> str:
        address = asset(place, match[2] or match[3] or match[4] or "")
        return f'{match[1]}"{address}"' if address else match[0]

    return _CSS_ADDRESS.sub(relinked, css)


def relink_html(html: str, place: Place, link: Resolver, asset: Resolver) -> str:
    tree = LexborHTMLParser(html)
    for number, base in enumerate(tree.css("base[href]")):
        place = place if number else place.with_base(base.attrs["href"] or "")
        del base.attrs["href"]
    for selectors, resolve in (_LINKS, link), (_ASSETS, asset):
        for name, selector in selectors.items():
            for node in tree.css(selector):
                if address := resolve(place, node.attrs.get(name) or ""):
                    node.attrs[name] = address
    for node in tree.css("[srcset]"):
        node.attrs["srcset"] = _SRCSET_ENTRY.sub(
            lambda entry: (asset(place, entry[1]) or entry[1]) + entry[2], node.attrs["srcset"] or ""
        )
    for node in tree.css("[style*='url(' i]"):
        node.attrs["style"] = relink_css(node.attrs["style"] or "", place, asset)
    for node in tree.css("style"):
        if node.child:
            node.child.replace_with(relink_css(node.text(), place, asset))
    for name in "crossorigin", "integrity":  # a page without an origin passes neither check
        for node in tree.css(f"[{name}]"):
            del node.attrs[name]
    return tree.html or ""
