"""The only HTML parser: from a page's markup to its head, its links and its outline."""

import re
from collections.abc import Iterable
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler.base.errors import Refused
from crawler.base.limits import MAX_LINKS, TOO_MANY_LINKS
from crawler.extract import dates, formulas, noise
from crawler.extract.head import Head
from crawler.extract.links import COMMENT_WORDS, EMBEDDED, RawLink, links_in_comments, read_links
from crawler.extract.margins import find_margins, own_heading
from crawler.extract.marks import Marks
from crawler.extract.mentions import Mentions
from crawler.extract.nodes import HEADINGS, select, words_of
from crawler.extract.noise import Noise
from crawler.extract.outline import Landmark, Outline, Span
from crawler.extract.selection import Selection
from crawler.extract.tags import Tags, tag_codes
from crawler.store.layout import CODE
from crawler.store.records import NAVIGATION, NOFOLLOW, TRANSLATION, Standing

_SOUGHT = tag_codes(" ".join([*noise.TAGS, *EMBEDDED, *HEADINGS, "article img main ol pre table time ul"]))
_RARE_WORDS = Mentions([*noise.WORDS, *dates.WORDS, *formulas.WORDS, *COMMENT_WORDS])
# In HTML these would run on to the end of the page.
_EMPTY_IN_XHTML = re.compile(rb"<(script|style|title|textarea|iframe)(\s[^<>]*)?/>")
_FILE_NAME = re.compile(r"\S+\.\w{3,4}")
_MAX_UNSEEN = 300  # characters of a description, a list of keywords or a picture's text


class Markup:
    """A parsed page. `crawler.extract.content` resolves its links, and lays its text out."""

    def __init__(self, html: str, selection: Selection) -> None:
        source = html.encode()
        self._words = _RARE_WORDS.in_source(source)
        self._has_formulas = any(word in html for word in self._words & formulas.WORDS)
        if self._words & noise.SWITCH_WORDS:
            source = noise.without_switched_off(html).encode()
        if b"/xhtml" in source[:1000] or source.startswith(b"<?xml"):
            source = _EMPTY_IN_XHTML.sub(rb"<\1\2></\1>", source)
        tags = Tags(source).tamed()
        self._present = set(tags.may_have(_SOUGHT))
        tree = LexborHTMLParser(tags.with_breaks(), options=LexborDocumentOptions.WO_EVENTS)
        self.ids = _ids_in(tree)  # before anything is taken out
        self.head = Head(tree, tags)
        self.links: dict[RawLink, int | None] = {}  # each with the line that it first stands in, if any
        self.heading = ""  # the one that names the page
        self.margins: list[tuple[Span, int, Standing]] = []
        self.unseen = [self.head.meta.get(name, "")[:_MAX_UNSEEN] for name in ("description", "keywords")]
        self.declared_date, self.marked_date = dates.declared_date(self.head.meta, html, self._words), 0
        self.outline = Outline([])
        self._add_links((href, "", NAVIGATION | TRANSLATION) for href in self.head.translations if href)
        self.is_unselected = False
        if body := tree.body or tree.root:
            self.is_unselected = selection.misses(body)
            self._read_body(body, selection)
        self.outline.add_ids(self.ids)
        if len(self.links) > MAX_LINKS:
            raise Refused(TOO_MANY_LINKS)

    def _add_links(self, links: Iterable[RawLink]) -> None:
        self.links.update(dict.fromkeys(links))

    def _read_body(self, body: LexborNode, selection: Selection) -> None:
        self._in_comments = links_in_comments(body) if self._words & COMMENT_WORDS else set()
        for node in selection.left_out(body):
            self._take_out_menu(node)
        closed = self._take_out_noise(body)
        dated = dates.dated_nodes(body, self._words, self._present)
        self.unseen += self._picture_texts(body)
        code = self._code_blocks(body)
        link_nodes, links = self._read_links(body, _hidden_links(closed))
        if "iframe" in self._present:
            for node in body.css("iframe"):
                node.inner_html = ""
        landmarks = select(body, ["[id], a[name]", *self._present & HEADINGS])
        names = [_name_of(node) for node in landmarks]
        tags = [_heading_tag(node) for node in landmarks]
        heading = own_heading(
            self.head.title, [node for node, tag in zip(landmarks, tags, strict=True) if tag in HEADINGS]
        )
        self.heading = words_of(heading) if heading else ""
        margins = find_margins(body, heading)

        marks = Marks()
        at_links, at_landmarks = marks.starts(link_nodes), marks.starts(landmarks)
        around_closed, around_margins = marks.around(closed), marks.around([node for node, _, _ in margins])
        lists = select(body, self._present & {"ol", "ul"})
        around_lists = marks.around(lists)
        at_items = [
            marks.starts(body.css(f"{tag} > li") if tag in self._present else []) for tag in ("ul", "ol")
        ]
        tables = body.css("table:not(:has(table))") if "table" in self._present else []
        around_tables = marks.around(tables)
        parts = [table.css("tr, td, th") for table in tables]
        at_parts = list(map(marks.starts, parts))
        at_dates, at_heading = (
            marks.starts([node for node, _ in dated]),
            marks.starts([heading] if heading else []),
        )
        lines = marks.read(body, code)

        if self._has_formulas:
            lines = [line if line.startswith(CODE) else formulas.without_tex(line) for line in lines]
        self.outline = outline = Outline(lines, map(Landmark, at_landmarks, names, tags), around_closed)
        link_lines = list(at_links)
        outline.mark_links(link_lines, [text for _, text, _ in links])
        outline.mark_lists(list(around_lists), *at_items)
        for span, nodes, at in zip(around_tables, parts, at_parts, strict=True):
            outline.mark_table(span, [(line, node.tag) for line, node in zip(at, nodes, strict=True)])
        sizes = list(accumulate(map(len, lines), initial=0))
        self.margins = [
            ((start, stop), place, standing)
            for (start, stop), (_, place, standing) in zip(around_margins, margins, strict=True)
            if 0 < 2 * (sizes[stop] - sizes[start]) <= sizes[-1]  # most of a page is never its margin
        ]
        top = next(at_heading, 0)
        self.marked_date = dates.marked_date([text for _, text in dated], [line - top for line in at_dates])
        for link, line in zip(links, link_lines, strict=True):
            self.links.setdefault(link, line)

    def _take_out_noise(self, body: LexborNode) -> list[LexborNode]:
        """Returns the blocks that stay, though they are closed."""
        closed = []
        for node in reversed(select(body, noise.selectors(self._words, self._present))):  # inner ones first
            verdict = noise.judge(node)
            if verdict is None:
                continue
            # A menu that was never closed swallows the page, and a page may be hidden until a script runs.
            if verdict is not Noise.NOTHING and self._holds_the_page(node, verdict):
                continue
            if verdict is Noise.UNSEEN:
                closed.append(node)
            elif verdict is Noise.MENU:
                self._take_out_menu(node)
            else:
                node.decompose()
        return closed

    def _holds_the_page(self, node: LexborNode, verdict: Noise) -> bool:
        signs = self._present & ({"main", "h1"} if verdict is Noise.UNSEEN else {"main", "article"})
        return bool(signs and node.css_first(", ".join(signs)))

    def _take_out_menu(self, node: LexborNode) -> None:
        if node.is_element_node:
            self._add_links(
                (href, text, flags | NAVIGATION) for href, text, flags in self._read_links(node, set())[1]
            )
        node.decompose()

    def _read_links(self, scope: LexborNode, hidden: set[int]) -> tuple[list[LexborNode], list[RawLink]]:
        nodes, links = read_links(scope, self._present & EMBEDDED)
        for chosen, flag in (hidden, NAVIGATION), (self._in_comments, NOFOLLOW):
            if chosen:
                links = [
                    (href, text, flags | flag if node.mem_id in chosen else flags)
                    for node, (href, text, flags) in zip(nodes, links, strict=True)
                ]
        return nodes, links

    def _picture_texts(self, body: LexborNode) -> list[str]:
        pictures = body.css("img[alt]") if "img" in self._present else []
        texts = dict.fromkeys((picture.attrs.get("alt") or "")[:_MAX_UNSEEN] for picture in pictures)
        return [text for text in texts if "\\" not in text and not _FILE_NAME.fullmatch(text)]  # TeX has one

    def _code_blocks(self, body: LexborNode) -> list[LexborNode]:
        blocks = []
        for node in body.css("pre:not(pre pre)") if "pre" in self._present else []:
            code = node.text_lexbor().strip()
            if noise.is_gutter(code):
                node.inner_html = ""
            elif code:
                blocks.append(node)
        return blocks


def _hidden_links(closed: list[LexborNode]) -> set[int]:
    """The `mem_id` of each link in these blocks. Those of a tab are one click away, and count in full."""
    hidden: set[int] = set()
    for node in reversed(closed):  # outer ones first, which spares reading the inner ones again
        first = node.css_first("a[href]")
        if first and first.mem_id not in hidden and node.attrs.get("role") != "tabpanel":
            hidden.update(link.mem_id for link in node.css("a[href]"))
    return hidden


def _ids_in(tree: LexborHTMLParser) -> list[str]:
    """All that a link's #fragment may name."""
    names = [node.id for node in tree.css("[id]")] + [node.attrs.get("name") for node in tree.css("a[name]")]
    return list(filter(None, names))


def _name_of(node: LexborNode) -> str:
    return node.id or (node.tag == "a" and node.attrs.get("name")) or ""


def _heading_tag(node: LexborNode) -> str:
    """The tag of a landmark that starts a section. A term with an id does."""
    tag = node.tag
    return tag if tag and (tag in HEADINGS or tag == "dt") and node.text_lexbor().strip() else ""
