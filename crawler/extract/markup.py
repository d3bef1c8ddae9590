"""The only HTML parser: a page's title, directions, sections and links."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler.base.errors import Refused
from crawler.base.limits import MAX_LINKS, TOO_MANY_LINKS
from crawler.extract.tags import Tags, tag_codes
from crawler.store.records import NAVIGATION, NOFOLLOW

_SOUGHT = tag_codes(
    "area article frame iframe footer h1 h2 h3 h4 h5 h6 main nav noembed noframes noscript script select "
    "style textarea"
)
_DIRECTIONS = "title, meta, link[rel=canonical i], base[href]"
_DIRECTION_CODES = tag_codes("title meta")
_NOT_TEXT = {"noembed", "noframes", "script", "select", "style", "textarea"}
_ASIDE = {"footer", "nav", "noscript"}
_ASIDE_ROLES = {"navigation", "contentinfo", "search", "menu", "menubar"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PERMALINK_SIGNS = {"¶", "§", "#", "🔗"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*(\d+)[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
_UNENDORSED = {"nofollow", "ugc", "sponsored"}
_PAGING = {"next", "prev", "previous", "up"}
_MARK = "\0"  # the parser never leaves one in text


@dataclass(slots=True)
class Section:
    fragment: str = ""
    ids: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)  # raw text; the heading ends at the first block break
    tag: str = ""


class Markup:
    """A parsed page. Text and links are raw here; `crawler.extract.content` tidies and resolves them."""

    def __init__(self, html: str) -> None:
        tags = Tags(html.encode()).tamed()
        self._present = set(tags.may_have(_SOUGHT))
        self._tree = LexborHTMLParser(tags.with_breaks(), options=LexborDocumentOptions.WO_EVENTS)
        self.title = self.base = self.canonical = self.refresh = ""
        self.refresh_delay = 0
        self.robots: set[str] = set()
        self.language = ""
        self.links: dict[tuple[str, str, int], None] = {}  # (href, text, flags), each once
        self.sections = [Section()]
        self._read_directions(tags)
        if body := self._tree.body or self._tree.root:
            self._take_out_asides(body)
            self._read_links(body, 0)
            if "iframe" in self._present:
                body.strip_tags(["iframe"])
            self._read_sections(body)
        if len(self.links) > MAX_LINKS:
            raise Refused(TOO_MANY_LINKS)

    def _read_directions(self, tags: Tags) -> None:
        if root := self._tree.root:
            self.language = root.attrs.get("lang") or root.attrs.get("xml:lang") or ""
        nodes = self._tree.head.css(_DIRECTIONS) if self._tree.head else []
        if sum(node.tag in _DIRECTION_CODES for node in nodes) < tags.count(_DIRECTION_CODES):
            nodes = self._tree.css(_DIRECTIONS)  # a stray tag ended the head early, but they still hold
        for node in nodes:
            tag, attributes = node.tag, node.attributes
            if tag == "meta":
                self._read_meta(node, attributes)
            elif tag == "link":
                self.canonical = self.canonical or (attributes.get("href") or "").strip()
            elif tag == "base":
                self.base = self.base or (attributes["href"] or "").strip()
            elif not _inside(node, {"svg"}):
                self.title = self.title or node.text()
                node.decompose()

    def _read_meta(self, node: LexborNode, attributes: dict[str, str | None]) -> None:
        name = (attributes.get("name") or attributes.get("http-equiv") or "").strip().lower()
        content = attributes.get("content") or ""
        if name in ("robots", "inlink"):
            self.robots.update(content.lower().replace(",", " ").split())
        elif name == "content-language":
            self.language = self.language or content
        elif name == "refresh" and (match := _REFRESH.match(content)) and not _inside(node, {"noscript"}):
            self.refresh_delay, self.refresh = int(match[1][:9]), match[2].strip()

    def _take_out_asides(self, body: LexborNode) -> None:
        """Drop code, and the text of menus, footers and hidden parts, but keep their links."""
        selectors = [*self._present & (_ASIDE | _NOT_TEXT), "[role], [hidden], [style]"]
        for node in reversed(_each_once(body, ", ".join(selectors))):  # inner ones first
            if node.tag in _NOT_TEXT:
                node.decompose()
            # A menu that was never closed swallows the page, and must not take it along.
            elif _is_aside(node) and not (
                self._present & {"main", "article"} and node.css_first("main, article")
            ):
                self._read_links(node, NAVIGATION)
                node.decompose()

    def _read_links(self, scope: LexborNode, flags: int) -> None:
        links = self.links
        for node in scope.css("a[href]"):
            attributes = node.attributes
            href, text = attributes["href"] or "", node.text_lexbor()
            if not text or text.isspace():
                if href[:1] == "#":
                    continue
                text = _picture_text(node, attributes)
            elif text in _PERMALINK_SIGNS and "#" in href:
                node.inner_html = ""
                continue
            if "rel" in attributes or "accesskey" in attributes:
                links[href, text, flags | _link_flags(attributes)] = None
            else:
                links[href, text, flags] = None
        if embedded := self._present & {"area", "frame", "iframe"}:
            for node in scope.css(", ".join(embedded)):
                attributes = node.attributes
                if href := attributes.get("href") or attributes.get("src") or "":
                    links[href, _picture_text(node, attributes), flags | _link_flags(attributes)] = None

    def _read_sections(self, body: LexborNode) -> None:
        """Mark every heading and id in the tree, take its text once, and cut that at the marks."""
        landmarks = _each_once(body, ", ".join(["[id], a[name]", *self._present & _HEADINGS]))
        for node in landmarks:
            node.insert_before(_MARK)
        pieces = body.text().split(_MARK)
        section = self.sections[0]
        section.pieces += ["\f", pieces[0]]
        waiting: list[str] = []  # ids with no text yet: a wrapper's id belongs to the heading that it wraps
        in_heading = False
        for node, piece in zip(landmarks, pieces[1:], strict=False):
            tag = node.tag
            name = node.id or (tag == "a" and node.attrs.get("name")) or ""
            if tag in _HEADINGS or tag == "dt":
                section = Section(name or (waiting[0] if waiting else ""), tag=tag)
                self.sections.append(section)
                in_heading = True
            elif in_heading:
                section.fragment = section.fragment or name
            if name:
                waiting.append(name)
            section.pieces.append(piece)
            if in_heading or (piece and not piece.isspace()):
                section.ids += waiting
                waiting.clear()
            in_heading = in_heading and "\f" not in piece
        section.ids += waiting


def _each_once(scope: LexborNode, selectors: str) -> list[LexborNode]:
    """The nodes below `scope` that match. Comparing nodes themselves would compare their HTML."""
    nodes = {node.mem_id: node for node in scope.css(selectors)}
    nodes.pop(scope.mem_id, None)
    return list(nodes.values())


def _inside(node: LexborNode, tags: set[str]) -> bool:
    parent = node.parent
    while parent and parent.tag not in tags:
        parent = parent.parent
    return parent is not None


def _is_aside(node: LexborNode) -> bool:
    tag, attributes = node.tag, node.attributes
    if tag in _ASIDE:
        return tag != "footer" or not _inside(node, {"article", "blockquote", "figure"})
    role = attributes.get("role")
    if role:
        return role in _ASIDE_ROLES  # a hidden tab panel is one click away, so it is content
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    return bool(_HIDDEN.search(attributes.get("style") or ""))


def _picture_text(node: LexborNode, attributes: dict[str, str | None]) -> str:
    """The words of a link that shows none."""
    pictures = node.css("[alt]")
    alt = " ".join(picture.attrs.get("alt") or "" for picture in pictures).strip()
    return alt or attributes.get("aria-label") or attributes.get("title") or ""


def _link_flags(attributes: dict[str, str | None]) -> int:
    relations = set((attributes.get("rel") or "").lower().split())
    paging = relations & _PAGING or "accesskey" in attributes
    return (NOFOLLOW if relations & _UNENDORSED else 0) | (NAVIGATION if paging else 0)
