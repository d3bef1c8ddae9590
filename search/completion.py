"""Finishes a query with the titles and anchors that have its words."""

import re
from functools import reduce

import numpy as np

from crawler.base.arrays import Array, best, containing, distinct
from crawler.base.errors import InlinkError
from indexer.analysis.words import fold
from indexer.format.fields import VOTES, Field
from indexer.read.index import Index
from indexer.read.lexicon import Form
from search.query.parser import parse
from search.scoring.ranker import Ranker

_LOOKED_AT = 3  # names for each completion wanted, since many are the same
_MAX_POSTINGS = 400  # the best of a word's postings; one letter can have millions
_LONGEST = 80  # characters
_TITLE_VOTES = 1.0
_TITLE_PARTS = re.compile(r"\s+[-–—|·»]\s+")  # "json — JSON encoder — Python documentation"
# What a link has around the name of its target: "Next: Sails »", "Linux (12)", "Continue reading Rye".
_ARROW = r"[«»‹›←→↑⟵⟶❮❯▶◀]|<<|>>|(?<!\S)[<>](?!\S)"
_BEFORE = (
    rf"(?:next|prev(?:ious)?|older|newer)(?: (?:page|chapter|topic|message))?\s*(?::|{_ARROW})"
    r"|(?:(?:next|previous|older|newer) (?:post|article)|continue reading|read more)\b:?"
    r"|(?:post |perma)link to\b"
    r"|\d+(?:\.\d+)*\.(?=\s)"  # a section's number
)
_COUNT = r"(?<=\s)(?:\(\d[\d,]*(?: \w+)?\)|\[\d+\])"
_TRIMMINGS = re.compile(rf"^(?:\s|{_ARROW}|{_BEFORE})+|(?:\s|{_ARROW}|{_COUNT})+$", re.IGNORECASE)
_QUOTED = re.compile('["“„‘][^"“„”‘]*["”“’]')


def complete(index: Index, ranker: Ranker, text: str, limit: int) -> list[str]:
    """Names that have the words typed so far, the last of them perhaps unfinished.

    The query's filters and exclusions narrow the names, and stand before each of them.
    """
    clauses = parse(text).clauses
    kept = [clause for clause in clauses if clause.is_filter or clause.excludes]
    words = [fold(word.text) for clause in clauses if clause not in kept for word in clause.words]
    if not words or limit <= 0:
        return []
    lexicon = ranker.lexicon
    forms = [*map(lexicon.exactly, words[:-1]), lexicon.starting_with(words[-1])]
    try:
        allowed = ranker.matcher.allowed(kept, anchors=True)
    except InlinkError:  # a filter that is still being typed
        return []
    pages, units = _names_with(index, ranker, forms, allowed)
    votes = VOTES.take(index.units.votes.take(units))
    is_title = votes == 0
    lengths = np.maximum(index.units.name_lengths[units, 0], 1)  # a symbol adds nothing to one
    # Well attested, and not much longer than what was typed.
    worth = (
        np.where(is_title, _TITLE_VOTES, votes) + np.minimum(index.ranks.prior.take(pages), 1)
    ) / np.sqrt(lengths)
    found: dict[str, str] = {}
    for place in best(worth, _LOOKED_AT * limit).tolist():
        page = int(pages[place])
        name = _TRIMMINGS.sub("", _name(index, page, None if is_title[place] else int(units[place])))
        for piece in [*_TITLE_PARTS.split(name), name]:
            piece = piece[1:-1] if _QUOTED.fullmatch(piece) else piece
            folded = " ".join(map(fold, piece.split()))
            if len(piece) <= _LONGEST and all(word in folded for word in words):
                found.setdefault(folded.strip("()"), piece)
                break
    typed = " ".join(fold(clause.text) for clause in clauses if clause not in kept)
    names = sorted(found, key=lambda name: not name.startswith(typed))[:limit]
    return [" ".join([*map(str, kept), found[name]]) for name in names]


def _name(index: Index, page: int, anchor: int | None) -> str:
    """What only menus call a page, such as "Next", is no name for it, so there too its title stands."""
    if anchor is not None:
        number = anchor - int(index.units.page_units[page + 1]) + int(index.links_in.page_anchors[page + 1])
        if not index.links_in.users(np.array([number]))[2].all():
            return index.anchors(page, [anchor])[0].text
    return index.pages.titles[page]


def _names_with(
    index: Index, ranker: Ranker, words: list[list[Form]], allowed: Array | None
) -> tuple[Array, Array]:
    """The page and unit of each title and anchor that has all these words."""
    reader = ranker.reader
    *others, last = (
        reader.fetch_fields(reader.spans([forms]), (Field.TITLE, Field.ANCHOR)) for forms in words
    )
    if allowed is not None:
        last = last.of_pages(allowed)
    for postings in others:
        last = last.of_pages(reader.flags(postings.page))
    worth = np.where(last.votes > 0, VOTES.take(last.votes), _TITLE_VOTES) + index.ranks.prior.take(last.page)
    last = last.where(np.sort(best(worth, _MAX_POSTINGS)))
    lists = [last, *(postings.of_pages(reader.flags(last.page)) for postings in others)]
    units = reduce(
        np.intersect1d, [distinct(containing(index.units.starts, reader.positions(each))) for each in lists]
    )
    return containing(index.units.page_units, units), units
