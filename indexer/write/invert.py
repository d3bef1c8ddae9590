"""Inverts a range of pages into a *run*: a small index of its own, which `merge` joins to the others.

No Python loop here runs over tokens. Each distinct word is analysed once, and one sort does the rest.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import (
    Array,
    Numbering,
    changes,
    narrow,
    offsets,
    ranges,
    renumbered,
    stable_order,
)
from indexer.analysis.words import PAIR, PART, fold, parts, stem_key
from indexer.format.columns import write_views
from indexer.format.documents import Lengths, Positions, Units
from indexer.format.fields import TFIDF_WEIGHTS, VOTES, Field, log_tf, vote_bytes
from indexer.format.terms import PostingLists, Slots, Stems, Vocabulary
from indexer.write import anchors
from indexer.write.documents import Documents
from indexer.write.plan import Plan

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


def invert(task: Inversion) -> Path:
    plan = Plan(task.plan)
    documents = Documents(plan, task.pages)
    words, word, token = _occurrences(documents)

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
    stems, norms = _stems(words, postings, plan.pages.languages, language)
    views = [
        Vocabulary(
            words=StringTable.of(words), word_postings=offsets(np.bincount(word, minlength=len(words)))
        ),
        stems,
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
            length=documents.body_lengths,
            name_lengths=np.minimum(documents.name_lengths, 255),
            votes=unit_votes,
        ),
        Lengths(words=documents.lengths.T, field_words=documents.lengths.sum(axis=1), norms=norms),
    ]
    return write_views(task.plan.parent, "run", views)


def _occurrences(documents: Documents) -> tuple[list[str], Array, Array]:
    """The sorted vocabulary, and a (word, token) for every whole word, part and pair."""
    vocabulary = Numbering()
    folded = list(map(fold, documents.words))
    tokens = (documents.word >= 0).nonzero()[0]
    written = documents.word.take(tokens)
    whole = vocabulary(folded)

    split = list(map(parts, documents.words))
    part_words = vocabulary([part + PART for part in chain.from_iterable(split)])
    part_counts = np.fromiter(map(len, split), np.int64, len(split))
    compound = (part_counts > 0).take(written).nonzero()[0]
    counts = part_counts.take(written.take(compound))
    part_word = part_words.take(ranges(offsets(part_counts).take(written.take(compound)), counts))

    paired = documents.joined.nonzero()[0]
    both = documents.word.take(paired).astype(np.int64) * len(folded) + documents.word.take(paired + 1)
    pairs, pair = renumbered(both)
    halves = zip(*(half.tolist() for half in np.divmod(pairs, max(len(folded), 1))), strict=True)
    pair_word = vocabulary([folded[left] + PAIR + folded[right] for left, right in halves]).take(pair)

    words, places = vocabulary.in_order()
    word = np.concatenate([places.take(whole).take(written), places.take(part_word), places.take(pair_word)])
    return words, word, np.concatenate([tokens, tokens.take(compound).repeat(counts), paired])


def _count_votes(
    plan: Plan, pages: range, documents: Documents, postings: _Postings, token: Array, starts: Array
) -> Array:
    """Fill in the votes for each word that a page is called by, and return those of each unit."""
    first, last = plan.anchors.page_anchors[[pages.start, pages.stop]].tolist()
    voters = plan.anchors, plan.pages.anchor_weight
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


def _stems(
    words: list[str], postings: _Postings, languages: list[str], page_language: Array
) -> tuple[Stems, Array]:
    """Each word's stem in each language that has it, the stems' page counts, and the pages' tf-idf norms."""
    size = len(page_language)
    usage = postings.word * len(languages) + page_language.take(postings.page)
    used, use = renumbered(usage)
    word, language = np.divmod(used, len(languages))
    usages = zip(word.tolist(), language.tolist(), strict=True)
    keys = np.array([stem_key(words[each], languages[number]) for each, number in usages], np.uint64)
    _, first_use, stem = np.unique(keys, return_index=True, return_inverse=True)
    # A stem is known by its first word, which also carries its page counts.
    stem_page = first_use.take(stem).take(use) * size + postings.page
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
        key=keys,
        word=word,
        pages=np.bincount(stem, minlength=len(used)),
        text_pages=np.bincount(stem[np.bincount(entry, is_text) > 0], minlength=len(used)),
    )
    return stems, np.stack(norms, axis=1).astype(np.float32)
