"""Inverts a range of pages into a *run*: a small index of its own, which `merge` joins to the others.

No Python loop here runs over tokens. Each distinct word is analysed once, and one sort does the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import (
    Array,
    changes,
    narrow,
    offsets,
    ranges,
    renumbered,
    stable_order,
)
from indexer.analysis.stems import COMPOUNDING, LEAST_PIECE, ending_key, stem_key
from indexer.analysis.words import MARKERS, unaccented
from indexer.format.columns import write_views
from indexer.format.documents import Lengths, Positions, Units
from indexer.format.fields import TFIDF_WEIGHTS, VOTES, Field, log_tf, vote_bytes
from indexer.format.terms import Accented, Compounds, PostingLists, Slots, Stems, Vocabulary
from indexer.write import anchors
from indexer.write.contexts import PlacedLinks, contexts
from indexer.write.documents import Documents
from indexer.write.plan import Plan
from indexer.write.vocabulary import Occurrences

_FIELD_BITS = max(Field).bit_length()


@dataclass(frozen=True)
class Inversion:
    plan: Path
    pages: range


@dataclass
class _Postings:
    """One entry for each word, field and page, sorted in that order."""

    word: Array
    field: Array
    page: Array
    count: Array
    votes: Array


@dataclass
class _Uses:
    """One entry for each spelling of a word and each language that has it."""

    texts: list[tuple[str, str]]  # the spelling and the language
    word: Array
    is_accented: Array
    key: Array  # of its stem
    of_posting: Array  # each posting's entry


def invert(task: Inversion) -> Path:
    plan = Plan(task.plan)
    documents = Documents(plan, task.pages)
    occurrences = Occurrences(documents)
    words, word, token = occurrences.words, occurrences.word, occurrences.token

    # Positions stay in the order of their pages: step two reads them so, and merging need not touch them.
    page = documents.page.take(token).astype(np.int64)
    keys = (page * len(words) + word) << _FIELD_BITS | documents.field.take(token)
    order = stable_order(keys)
    keys, token = keys.take(order), token.take(order)
    starts = changes(keys).nonzero()[0]
    counts, keys = np.diff(starts, append=len(keys)), keys.take(starts)
    page, lists = np.divmod(keys, max(len(words), 1) << _FIELD_BITS)
    page_starts = np.append(starts, len(token)).take(page.searchsorted(np.arange(documents.size + 1)))

    by_word = stable_order(lists)
    lists, page, starts, counts = (column.take(by_word) for column in (lists, page, starts, counts))
    word, field = lists >> _FIELD_BITS, lists & (2**_FIELD_BITS - 1)
    postings = _Postings(word, field, page, counts, np.zeros(len(starts), np.uint8))
    unit_votes = _count_votes(plan, task.pages, documents, postings, token, starts)

    language = plan.pages.language[task.pages.start : task.pages.stop]
    uses = _uses(occurrences, postings, token.take(starts), plan.pages.languages, language)
    stems, norms = _stems(uses, postings, documents.size)
    views = [
        Vocabulary(
            words=StringTable.of(words), word_postings=offsets(np.bincount(word, minlength=len(words)))
        ),
        *(each.take(stable_order(each.word)) for each in (stems, _accented(uses), _compounds(uses))),
        PostingLists(
            slot=Slots(documents.size).of(field, page),
            count=counts,
            votes=postings.votes,
            start=starts - page_starts.take(page),
        ),
        Positions(
            page_starts=offsets(documents.page_spans),
            marks=documents.marks,
            occurrences=narrow(documents.position).take(token),
            page_occurrences=page_starts,
        ),
        Units(
            page_units=documents.page_units,
            starts=np.append(documents.unit_start, documents.page_spans.sum()),
            offset=np.where(documents.is_anchor, 0, documents.unit_offset),
            back=documents.unit_back,
            opening=documents.unit_opening,
            name_lengths=np.minimum(documents.name_lengths, 255),
            votes=unit_votes,
        ),
        contexts(PlacedLinks.read(plan.pages.file), task.pages, documents),
        Lengths(words=documents.lengths.T, field_words=documents.lengths.sum(axis=1), norms=norms),
    ]
    return write_views(task.plan.parent, "run", views)


def _count_votes(
    plan: Plan, pages: range, documents: Documents, postings: _Postings, token: Array, starts: Array
) -> Array:
    """Fill in the votes for each word that a page is called by, and return those of each unit."""
    first, last = plan.anchors.page_anchors[[pages.start, pages.stop]].tolist()
    voters = plan.anchors, anchors.Voters.read(plan.pages.file)
    in_anchors = (postings.field == Field.ANCHOR).nonzero()[0]
    counts = postings.count.take(in_anchors)
    tokens = token.take(ranges(starts.take(in_anchors), counts))
    anchor = first + documents.unit_token[documents.is_anchor].searchsorted(tokens) - 1
    postings.votes[in_anchors] = vote_bytes(
        anchors.votes(np.arange(len(counts)).repeat(counts), anchor, *voters)
    )
    each = np.arange(last - first)
    unit_votes = np.zeros(len(documents.is_anchor), np.uint8)
    unit_votes[documents.is_anchor] = vote_bytes(anchors.votes(each, first + each, *voters))
    return unit_votes


def _uses(
    occurrences: Occurrences, postings: _Postings, token: Array, languages: list[str], page_language: Array
) -> _Uses:
    """`token` has each posting's first occurrence, whose spelling stands for that of the others."""
    words = occurrences.words
    accented, place = occurrences.spellings(postings.word, token)
    spelling = np.where(place < 0, postings.word, place + len(words))
    used, use = renumbered(spelling * len(languages) + page_language.take(postings.page))
    word = np.zeros(len(used), np.int64)
    word[use] = postings.word
    spellings = [each.rstrip(MARKERS) for each in words] + accented
    spelling, language = np.divmod(used, len(languages))
    texts = [
        (spellings[each], languages[number])
        for each, number in zip(spelling.tolist(), language.tolist(), strict=True)
    ]
    return _Uses(texts, word, spelling >= len(words), _keys(stem_key, texts), use)


def _keys(key: Callable[[str, str], int], texts: list[tuple[str, str]]) -> Array:
    return np.fromiter(starmap(key, texts), np.uint64, len(texts))


def _accented(uses: _Uses) -> Accented:
    chosen = uses.is_accented.nonzero()[0]
    plain = [(unaccented(text), language) for text, language in map(uses.texts.__getitem__, chosen.tolist())]
    entries = Accented(plain_key=_keys(stem_key, plain), key=uses.key[chosen], word=uses.word[chosen])
    return entries.take((entries.plain_key != entries.key).nonzero()[0])


def _compounds(uses: _Uses) -> Compounds:
    chosen = {
        number: (unaccented(text), language)
        for number, (text, language) in enumerate(uses.texts)
        if language in COMPOUNDING and len(text) >= 2 * LEAST_PIECE and text.isalpha()
    }
    return Compounds(ending=_keys(ending_key, list(chosen.values())), word=uses.word[list(chosen)])


def _stems(uses: _Uses, postings: _Postings, size: int) -> tuple[Stems, Array]:
    """Each use's stem, the stems' page counts, and the tf-idf norms of the `size` pages."""
    _, first_use, stem = np.unique(uses.key, return_index=True, return_inverse=True)
    # A stem is known by its first word, which also carries its page counts.
    stem_page = first_use.take(stem).take(uses.of_posting) * size + postings.page
    order = stable_order(stem_page)
    first = changes(stem_page.take(order))
    entry = first.cumsum() - 1
    stem, page = np.divmod(stem_page.take(order)[first], size)

    field = postings.field.take(order)
    is_text = field != Field.ANCHOR
    text_tf = np.bincount(entry, postings.count.take(order) * TFIDF_WEIGHTS.take(field) * is_text)
    anchor_tf = np.zeros(len(text_tf))
    np.maximum.at(anchor_tf, entry, VOTES.take(postings.votes.take(order)) * TFIDF_WEIGHTS[Field.ANCHOR])
    norms = [np.sqrt(np.bincount(page, log_tf(tf) ** 2, size)) for tf in (text_tf, text_tf + anchor_tf)]
    stems = Stems(
        key=uses.key,
        word=uses.word,
        pages=np.bincount(stem, minlength=len(uses.key)),
        text_pages=np.bincount(stem[np.bincount(entry, is_text) > 0], minlength=len(uses.key)),
    )
    return stems, np.stack(norms, axis=1).astype(np.float32)
