"""What a page says about itself: its title, its directions to crawlers, and its metadata."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.extract.nodes import inside
from crawler.extract.tags import TagNames, Tags

_DIRECTIONS = "title, meta, link[rel=canonical i], link[hreflang], base[href]"
_COUNTED = TagNames(["title", "meta"])
_REFRESH = re.compile(
    r"""\s*+(\d++)[\d.]*+\s*[;,\s]\s*+(?:url\s*=\s*)?+(?:'([^']*)|"([^"]*)|(.*))""", re.IGNORECASE | re.DOTALL
)


class Head:
    def __init__(self, tree: LexborHTMLParser, tags: Tags) -> None:
        self.title = self.base = self.canonical = self.refresh = self.language = ""
        self.refresh_delay = 0
        self.robots: set[str] = set()
        self.translations: list[str] = []  # hrefs
        self.title_nodes: list[LexborNode] = []  # no part of the text, wherever they stand
        self.meta: dict[str, str] = {}  # the first content given under each name, in lower case
        if root := tree.root:
            given = root.attributes.get
            self.language = given("lang") or given("xml:lang") or ""
        nodes = tree.head.css(_DIRECTIONS) if tree.head else []
        if sum([node.tag in _COUNTED.names for node in nodes]) < len(tags.openings(_COUNTED)):
            nodes = tree.css(_DIRECTIONS)  # a stray tag ended the head early, but they still hold
        for node in nodes:
            tag, attributes = node.tag, node.attributes
            if tag == "meta":
                self._read_meta(node, attributes)
            elif tag == "link":
                self._read_link(attributes)
            elif tag == "base":
                self.base = self.base or (attributes.get("href") or "").strip()
            else:
                if not self.title and not inside(node, {"svg"}):  # there it names an icon
                    self.title = node.text()
                self.title_nodes.append(node)
        self.language = self.language or self.meta.get("content-language", "")

    def _read_link(self, attributes: dict[str, str | None]) -> None:
        relation, href = (attributes.get("rel") or "").lower(), (attributes.get("href") or "").strip()
        if relation == "canonical":
            self.canonical = self.canonical or href
        elif relation == "alternate" and not attributes.get("type"):  # a feed has one
            self.translations.append(href)

    def _read_meta(self, node: LexborNode, attributes: dict[str, str | None]) -> None:
        given = attributes.get
        name = (
            (given("name") or given("http-equiv") or given("property") or given("itemprop") or "")
            .strip()
            .lower()
        )
        content = given("content") or ""
        if name in ("robots", "inlink"):
            self.robots.update(content.lower().replace(",", " ").split())
        elif name == "refresh":
            if (match := _REFRESH.match(content)) and not inside(node, {"noscript"}):
                self.refresh_delay = int(match[1][:9])
                self.refresh = (match[2] or match[3] or match[4] or "").strip()
        elif content:
            self.meta.setdefault(name, content)
