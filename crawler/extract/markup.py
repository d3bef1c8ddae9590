"""The only HTML parser: from a page's markup to its head, its links and its outline."""

import re
from collections.abc import Iterable
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler.base.errors import Refused
from crawler.base.limits import MAX_LINKS, TOO_MANY_LINKS
from crawler.extract import dates, formulas, highlighting, noise
from crawler.extract.head import Head
from crawler.extract.landmarks import Landmarks
from crawler.extract.links import COMMENT_WORDS, EMBEDDED, RawLink, links_in_comments, read_links
from crawler.extract.margins import find_margins, own_heading
from crawler.extract.marks import Marks
from crawler.extract.mentions import Mentions
from crawler.extract.nodes import HEADINGS, by_tag, empty, select, words_of
from crawler.extract.noise import Noise
from crawler.extract.outline import Outline, Span
from crawler.extract.selection import WHOLE_PAGE, Selection
from crawler.extract.tags import TagNames, Tags
from crawler.store.layout import CODE
from crawler.store.records import NAVIGATION, NOFOLLOW, TRANSLATION, Standing

_BLOCKS = {
    "img": "img[alt]",
    "pre": "pre:not(pre pre)",
    "table": "table:not(:has(table))",
    "ol": "ol",
    "ul": "ul",
}
_SOUGHT = TagNames([*noise.TAGS, *EMBEDDED, *HEADINGS, *_BLOCKS, "article", "main", "time"])
_RARE_WORDS = Mentions([*noise.WORDS, *dates.WORDS, *formulas.WORDS, *COMMENT_WORDS, highlighting.WORD])
# In HTML these would run on to the end of the page.
_RAW_TEXT = TagNames(["script", "style", "title", "textarea", "iframe"])
_EMPTY_IN_XHTML = re.compile(rb"<(%b)(\s[^<>]*)?/>" % "|".join(_RAW_TEXT.names).encode())
_FILE_NAME = re.compile(r"\S+\.\w{3,4}")
_MAX_UNSEEN = 300  # characters of a description, a list of keywords or a picture's text


class Markup:
    """A parsed page, of which only the head is known until `read_body`.

    `crawler.extract.content` resolves its links, and lays its text out. Every query walks the whole tree,
    so there are few, and they ask only for what the page may have.
    """

    def __init__(self, html: str, selection: Selection) -> None:
        self._selection = selection
        source = html.encode()
        self._words = _RARE_WORDS.in_source(source)
        self._has_formulas = any(word in html for word in self._words & formulas.WORDS)
        if self._words & noise.SWITCH_WORDS:
            source = noise.without_switched_off(html).encode()
        if highlighting.WORD in self._words and selection == WHOLE_PAGE:  # a selector may name any span
            source = highlighting.without_colours(source)
        tags = _tags_of(source).tamed()
        self._present = tags.may_have(_SOUGHT)
        self._tree = LexborHTMLParser(tags.with_breaks(), options=LexborDocumentOptions.WO_EVENTS)
        self.head = Head(self._tree, tags)
        self.links: dict[RawLink, int | None] = {}  # each with the line that it first stands in, if any
        self.heading = ""  # the one that names the page
        self.margins: list[tuple[Span, int, Standing]] = []
        self.unseen = [self.head.meta.get(name, "")[:_MAX_UNSEEN] for name in ("description", "keywords")]
        self.declared_date, self.marked_date = dates.declared_date(self.head.meta, html, self._words), 0

    def read_body(self) -> None:
        body = self._tree.body or self._tree.root
        assert body, "the parser makes up what a page lacks"
        landmarks = Landmarks(self._tree, self._present)  # before anything is taken out
        for node in reversed(self.head.title_nodes):
            node.decompose()
        self.ids, self.is_unselected = landmarks.ids, self._selection.misses(body)
        self._add_links((href, "", NAVIGATION | TRANSLATION) for href in self.head.translations if href)
        self._read_content(body, landmarks)
        self.outline.add_ids(self.ids)
        if len(self.links) > MAX_LINKS:
            raise Refused(TOO_MANY_LINKS)

    def _add_links(self, links: Iterable[RawLink]) -> None:
        self.links.update(dict.fromkeys(links))

    def _read_content(self, body: LexborNode, all_landmarks: Landmarks) -> None:
        self._in_comments = links_in_comments(body) if self._words & COMMENT_WORDS else set()
        for node in self._selection.left_out(body):
            self._take_out_menu(node)
        closed = self._take_out_noise(body)
        dated = dates.dated_nodes(body, self._words, self._present)
        blocks = by_tag(select(body, [_BLOCKS[tag] for tag in self._present & _BLOCKS.keys()]))
        self.unseen += _picture_texts(blocks["img"])
        code = _code_blocks(blocks["pre"])
        link_nodes, links = self._read_links(body, _hidden_links(closed))
        if "iframe" in self._present:
            for node in body.css("iframe"):
                empty(node)
        landmarks, names, tags = all_landmarks.remaining()
        heading = own_heading(
            self.head.title, [node for node, tag in zip(landmarks, tags, strict=True) if tag in HEADINGS]
        )
        self.heading = words_of(heading) if heading else ""
        margins = find_margins(body, heading)

        marks = Marks()
        at_links, at_landmarks = marks.starts(link_nodes), marks.starts(landmarks)
        around_closed, around_margins = marks.around(closed), marks.around([node for node, _, _ in margins])
        around_lists = marks.around(blocks["ul"] + blocks["ol"])
        at_items = [marks.starts(body.css(f"{tag} > li") if blocks[tag] else []) for tag in ("ul", "ol")]
        tables = blocks["table"]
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
        self.outline = outline = Outline(lines, zip(at_landmarks, names, tags, strict=True), around_closed)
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


def _tags_of(source: bytes) -> Tags:
    tags = Tags(source)
    is_xhtml = b"/xhtml" in source[:1000] or source.startswith(b"<?xml")
    if is_xhtml and any(_EMPTY_IN_XHTML.match(source, start) for start in tags.openings(_RAW_TEXT)):
        return Tags(_EMPTY_IN_XHTML.sub(rb"<\1\2></\1>", source))
    return tags


def _picture_texts(pictures: list[LexborNode]) -> list[str]:
    texts = dict.fromkeys([(picture.attrs["alt"] or "")[:_MAX_UNSEEN] for picture in pictures])
    return [text for text in texts if "\\" not in text and not _FILE_NAME.fullmatch(text)]  # TeX has one


def _code_blocks(preformatted: list[LexborNode]) -> list[LexborNode]:
    blocks = []
    for node in preformatted:
        code = node.text_lexbor().strip()
        if noise.is_gutter(code):
            empty(node)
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
