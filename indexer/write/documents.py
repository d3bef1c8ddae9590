"""Folds each page's anchors into its text, and finds every position's word, field and unit.

A *unit* is a section of a page or one of its anchors. An anchor is written after the page's own
text as a section with a heading only, so that the rest of the indexer need not tell them apart.
"""

import re
from itertools import compress

import numpy as np

from crawler.base.arrays import (
    Array,
    Numbering,
    containing,
    offsets,
    renumbered,
    run_numbers,
    stable_order,
    starts_run,
)
from crawler.site.lines import Role
from crawler.store.layout import CODE, CODE_BREAK, SECTION, count_sections, lines_of, write_headings
from indexer.analysis.labels import telling_label
from indexer.analysis.tokens import BREAK, Tokens
from indexer.analysis.words import fold, is_number
from indexer.format.documents import MARK_EVERY
from indexer.format.fields import Field
from indexer.write.plan import Plan

# Text is tokenised in slices that stay in the processor's cache, and that end at a space.
_SLICE = re.compile(r".{1,60000}\S{0,5000}", re.DOTALL)
_NUMBER_WORDS = 2  # of a section's number, as in F.35.1
_SENTENCE = 7  # words that make a line a good start for a snippet, even without a full stop
_QUOTING = re.compile(f"{CODE_BREAK}>")  # as a reply does in a mail
_INTRODUCTION = 100  # characters of a paragraph
_FULL_STOPS = [*map(ord, ".!?:。！？")]
_UNSEEN_REPEATS = 2  # of a word that count on one page. Hidden text is where words get stuffed
_UNSEEN_KEPT = 16
_STEM = 6  # letters by which its forms are taken for one word

_FIELDS = np.full(len(Role), Field.BODY, np.uint8)
_FIELDS[[Role.LINK, Role.UNSEEN, Role.TEMPLATE, Role.REPEAT]] = (
    Field.LISTING,
    Field.UNSEEN,
    Field.TEMPLATE,
    Field.TEMPLATE,
)


class Documents:
    """Some folded pages. Pages, units and tokens are numbered from 0 among them."""

    def __init__(self, plan: Plan, pages: list[int]) -> None:
        texts, roles, sections, credited = [], bytearray(), [], []
        for page in pages:
            text, labels = plan.text(page), plan.labels(page)
            anchors = list(map(telling_label, labels))
            sections.append(count_sections(text))
            credited += _credited_sections(plan, page, [fragment for _, fragment in anchors])
            roles += plan.roles(page).data
            is_label = plan.pages.is_feed[page] and _has_no_introduction(text, plan.roles(page))
            roles += bytes([Role.ADDRESS, Role.REPEAT if is_label else Role.HEADING]) * len(anchors)
            texts.append(text + write_headings([words for words, _ in anchors]))
        self.size = len(pages)
        self._tokenise(texts)
        self._find_units(np.array(sections), np.array(credited, np.int64))
        self._find_fields(np.frombuffer(roles, np.uint8))
        self._cap_unseen()

    def _tokenise(self, texts: list[str]) -> None:
        text, text_starts = "".join(texts), offsets(list(map(len, texts)))
        pieces, symbols = [], []
        for match in _SLICE.finditer(text):
            tokens = Tokens(match[0])
            bounds = (places.astype(np.int32) + match.start() for places in (tokens.starts, tokens.ends))
            initials = np.minimum(tokens.characters(), 255).astype(np.uint8)
            ties = tokens.joined(), tokens.hyphenated()
            pieces.append((tokens.digests(), *ties, initials, tokens.kinds == BREAK, *bounds))
            symbols.append(np.stack(tokens.symbols(), axis=1) + match.start())
        digests, self.joined, self.hyphenated, self._initials, is_break, starts, ends = map(
            np.concatenate, zip(*pieces, strict=True)
        )
        # A symbol has the position of the token after it.
        spans = np.concatenate(symbols)
        self.symbols = [text[start:stop] for start, stop in zip(*spans.T.tolist(), strict=True)]
        self.symbol_token = starts.searchsorted(spans[:, 0].astype(np.int32))
        self._breaks = self._initials * is_break
        self._text, self._line_ends = text, starts[self._breaks == ord("\n")]
        # `words` are the distinct ones as written, and `word` has each token's number, or -1 at a break.
        self.word = np.full(len(starts), -1, np.int32)
        order = (self._breaks == 0).nonzero()[0]
        # Words that tie in these bits may get more than one number each, which does no harm.
        order = order.take(stable_order(digests.take(order) >> np.uint64(len(order).bit_length() + 1)))
        first = starts_run(digests.take(order))
        self.word[order] = run_numbers(first)
        self.words = [
            text[a:b] for a, b in zip(starts[order[first]].tolist(), ends[order[first]].tolist(), strict=True)
        ]
        self.page_tokens = starts.searchsorted(text_starts.astype(np.int32))
        counts = np.diff(self.page_tokens)
        self.page = np.arange(self.size, dtype=np.int32).repeat(counts)
        self.position = (np.arange(len(starts)) - self.page_tokens[:-1].repeat(counts)).astype(np.int32)
        self._starts, self._text_starts = starts, text_starts
        self._offset = starts - text_starts[:-1].repeat(counts)
        # Pages are padded to whole marks, so that one division finds the mark of any position.
        self.page_spans = -(-counts // MARK_EVERY) * MARK_EVERY
        self.marks = self._offset[self.position % MARK_EVERY == 0]

    def token_at(self, page: Array, offset: Array) -> Array:
        """The first token from each of these characters of a page on."""
        places = self._text_starts.take(page) + offset
        return np.asarray(self._starts.searchsorted(places.astype(self._starts.dtype)))

    def _find_units(self, sections: Array, credited: Array) -> None:
        self.unit_token = np.flatnonzero(self._breaks == ord(SECTION))
        self.unit_offset = self._offset[self.unit_token]
        self.page_units = self.unit_token.searchsorted(self.page_tokens)
        self._unit_page = page = self.page[self.unit_token]
        self._ordinal = np.arange(len(page)) - self.page_units[page]
        self.is_anchor = self._ordinal >= sections[page]
        self.unit_start = offsets(self.page_spans)[page] + self.position[self.unit_token]
        # How many units back lies the section that a unit's words count for.
        self.unit_back = np.zeros(len(page), np.int64)
        self.unit_back[self.is_anchor] = self._ordinal[self.is_anchor] - credited
        # The page's own heading, which has no fragment, belongs with its title.
        unnamed = self._breaks[self.unit_token + 1] > 0
        self.unit_back[(self._ordinal == 1) & unnamed & ~self.is_anchor] = 1

    def _find_fields(self, roles: Array) -> None:
        """`roles` has that of each line."""
        line_starts = np.append(0, np.flatnonzero(self._breaks == ord("\n")) + 1)
        fields = _FIELDS.take(roles)
        address = line_starts.searchsorted(self.unit_token)
        lead = self._ordinal == 0
        fields[address] = np.where(lead, Field.URL, Field.FRAGMENT)
        fields[address + 1] = np.select([lead, self.is_anchor], [Field.TITLE, Field.ANCHOR], Field.HEADING)
        fields[roles == Role.TEMPLATE] = Field.TEMPLATE  # the headings of a sidebar too
        words = np.diff(line_starts) - 1
        self.field = fields.repeat(words + 1)
        is_repeat = roles == Role.REPEAT
        self.left_out = is_repeat.repeat(words + 1)
        self.word[self.left_out], self.joined[self.left_out], words[is_repeat] = -1, False, 0
        words[address] -= 1
        self.name_lengths = np.stack(
            [self._unnumbered(line_starts[address + 1], words[address + 1]), words[address]], axis=1
        )
        line_page = self.page[line_starts[:-1]]
        slots = fields.astype(np.int64) * self.size + line_page
        self.lengths = (
            np.bincount(slots, words, len(Field) * self.size).reshape(len(Field), -1).astype(np.int64)
        )
        self.unit_opening = self._openings(line_starts[:-1], fields, words, is_repeat)

    def _cap_unseen(self) -> None:
        """A few more repeats stay where a phrase can find them, in the field that counts for least."""
        tokens = np.flatnonzero((self.field == Field.UNSEEN) & (self.word >= 0))
        written, word = renumbered(self.word[tokens])
        stems = Numbering()([fold(self.words[number])[:_STEM] for number in written.tolist()])
        keys = self.page[tokens].astype(np.int64) << 32 | stems.take(word)
        order = stable_order(keys)
        keys, tokens = keys.take(order), tokens.take(order)
        earlier = np.arange(len(keys)) - keys.searchsorted(keys)
        self.field[tokens[earlier >= _UNSEEN_REPEATS]] = Field.TEMPLATE
        dropped = tokens[earlier >= _UNSEEN_KEPT]
        self.word[dropped] = -1
        self.joined[dropped] = self.joined[dropped - 1] = False

    def _unnumbered(self, starts: Array, lengths: Array) -> Array:
        """The lengths of these names without a number in front: "5.1. Lists" is called "Lists"."""
        numbering = np.array([*map(is_number, self.words), False]).take(self.word)
        numbering[:-1] |= self.joined[:-1] & numbering[1:]  # the letter of "F.35"
        numbers = np.zeros_like(lengths)
        for depth in range(_NUMBER_WORDS):
            numbers += (numbers == depth) & numbering.take(starts + depth, mode="clip")
        return np.where(numbers < lengths, lengths - numbers, lengths)

    def _openings(self, line_starts: Array, fields: Array, words: Array, is_repeat: Array) -> Array:
        """For each unit, how far on its snippet starts when no word of the query is in its body."""
        opening = np.zeros(len(self.unit_token), np.int64)
        page_end = self.page_tokens[self._unit_page + 1]
        section = np.flatnonzero(self.unit_back == 0)
        section_end = np.append(self.unit_token[section[1:]], len(self.word))
        own_end = np.zeros_like(opening)
        own_end[section] = np.where(self._ordinal[section] == 0, page_end[section], section_end)
        body = fields == Field.BODY
        is_sentence, is_code = self._sentences(line_starts, words)
        self.symbol_in_code = is_code.take(containing(line_starts, self.symbol_token))
        # From the last resort to the best choice.
        for lines, end in (
            (fields >= Field.BODY, page_end),
            ((fields >= Field.BODY) & is_repeat, page_end),
            ((fields >= Field.BODY) & (fields != Field.TEMPLATE), page_end),
            (body, page_end),
            (body & is_sentence, own_end),
            (body & is_sentence & ~is_code, own_end),
        ):
            starts = np.append(line_starts[lines], len(self.word))
            following = starts[starts.searchsorted(self.unit_token)]
            opening = np.where(following < np.minimum(end, page_end), following - self.unit_token, opening)
        return opening

    def _sentences(self, line_starts: Array, words: Array) -> tuple[Array, Array]:
        """Flags for the lines that read as running text, unlike a byline or a quotation, and for code."""
        points = np.frombuffer(f"{self._text} ".encode("utf-32-le", "surrogatepass"), "<u4")
        starts = np.append(0, self._line_ends[:-1] + 1)
        is_code = points.take(starts) == ord(CODE)
        is_quoted = points.take(starts + is_code) == ord(">")
        is_quoted[
            containing(starts, np.array([found.start() for found in _QUOTING.finditer(self._text)], np.int64))
        ] = True
        has_stop = np.isin(points.take(self._line_ends - 1), _FULL_STOPS)
        uncapitalised = np.add.reduceat(self._initials >= ord("a"), line_starts, dtype=np.int32)
        is_sentence = np.where(
            has_stop,
            (words >= 2) & (3 * uncapitalised >= words),
            (words >= _SENTENCE) & (5 * uncapitalised >= 3 * words),
        )
        return is_sentence & ~is_quoted, is_code


def _has_no_introduction(text: str, roles: Array) -> bool:
    """Links to a feed that says nothing itself are the tags on its posts, and describe those."""
    own = compress(lines_of(text), (roles == Role.PROSE).tolist())
    return all(len(line) < _INTRODUCTION for line in own)


def _credited_sections(plan: Plan, page: int, fragments: list[str]) -> list[int]:
    """The section that each fragment lies in; the first for a fragment that the page does not have."""
    if not any(fragments):
        return [0] * len(fragments)
    lines = list(enumerate(plan.section_ids(page).split("\n")))
    sections = {name: number for number, line in reversed(lines) for name in line.split()}
    return [sections.get(fragment, 0) for fragment in fragments]
