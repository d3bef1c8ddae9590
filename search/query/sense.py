"""What the index's sentence model makes of a query, if it can be had and can read it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from crawler.base.arrays import Array
from crawler.base.errors import InlinkError
from indexer.format.vectors import ModelInfo
from indexer.read.index import Index
from indexer.read.lexicon import Lexicon
from indexer.read.postings import PostingReader
from search.query.parser import Clause, Word
from search.query.stop_words import STOP_WORDS

if TYPE_CHECKING:
    from indexer.meaning.model import SentenceModel

_BYTES_IN_A_PIECE = 3  # at least, on average, if the model has met the word. Gibberish falls into letters
_TELLS_LANGUAGE = 3  # words
_UNFINISHED = "the passages are not all embedded; unless a build is at it, run `inlink crawl --semantic`"
_SAME_WORD = 0.7  # the cosine of two spellings, such as colour and color


class Sense(NamedTuple):
    vector: Array
    worded: float  # the share of the query's real words that the site uses too
    is_literal: bool  # it insists on some words, by quotes or a sign


class Interpreter:
    """It loads the model when a query first needs it."""

    def __init__(self, index: Index, lexicon: Lexicon, reader: PostingReader) -> None:
        self._index, self._lexicon, self._reader = index, lexicon, reader
        self._fault: str | None = None

    @property
    def _info(self) -> ModelInfo:
        assert self._index.manifest.model
        return self._index.manifest.model

    @cached_property
    def _model(self) -> "SentenceModel | None":
        if not self._index.manifest.model:
            return None
        import logging

        from indexer.meaning.finding import load

        try:
            if not self._index.embedded:
                raise InlinkError(_UNFINISHED)
            return load(self._info) if len(self._index.embedded.vectors.digest) else None
        except InlinkError as error:
            self._fault = f"searching by words alone: {error}"
            logging.getLogger("inlink").warning(f"inlink: {self._fault}")
            return None

    @property
    def fault(self) -> str | None:
        """Why the words alone must answer, if they must. It names no folder: anyone may be reading."""
        if self._model or not self._fault:
            return None
        name = self._info.name
        return self._fault if self._info.revision else self._fault.replace(name, Path(name).name)

    def sense(self, clauses: list[Clause]) -> Sense | None:
        """None for nonsense, and for a query in a language that the model does not read."""
        if not (model := self._model):
            return None
        clauses = [clause for clause in clauses if clause.words and not clause.excludes]
        words = [word for clause in clauses for word in clause.words if not word.is_symbol]
        telling = [word for word in words if word.folded not in STOP_WORDS]
        readable = [word for word in telling if word.folded.isascii() or self._info.languages != ["en"]]
        used = [word for word in readable if self._is_used(word)]
        unused = [word for word in readable if word not in used and _has_met(model, word)]
        if not telling or 2 * len(used + unused) < len(telling):
            return None
        text = " ".join(clause.text.removesuffix("*") for clause in clauses)
        if len(words) >= _TELLS_LANGUAGE and 2 * len(used) <= len(telling) and self._is_foreign(text):
            return None
        return Sense(
            model.query(text), len(used) / len(used + unused), any(each.restricts for each in clauses)
        )

    def is_another_word(self, typed: str, correction: str) -> bool:
        """Whether what looks like a typo is a common word that the site happens to lack."""
        model = self._model
        if not model or not typed.isascii() or model.pieces(typed) > 1:
            return False
        return float(model.query(typed) @ model.query(correction)) < _SAME_WORD

    def _is_used(self, word: Word) -> bool:
        """Whether a page that the model reads has it."""
        lexicon = self._lexicon
        if word.is_prefix or word.unspaced:
            return word.unspaced or bool(lexicon.starting_with(word.folded))
        if self._is_read is None:
            return lexicon.knows(word.spelling)
        postings = self._reader.fetch(self._reader.spans([lexicon.inflections(word.spelling)[0]]))
        return bool(self._is_read.take(postings.page).any())

    @cached_property
    def _is_read(self) -> Array | None:
        """A flag for each page, unless all are."""
        flags = self._info.reads_pages(self._index.pages)
        return None if flags.all() else flags

    def _is_foreign(self, text: str) -> bool:
        import pycld2

        is_sure, _, found = pycld2.detect("".join(filter(str.isprintable, text)), isPlainText=True)
        return bool(is_sure) and not self._info.reads(found[0][1])


def _has_met(model: "SentenceModel", word: Word) -> bool:
    most = max(len(word.text.encode()) // _BYTES_IN_A_PIECE, 1)
    return word.text.isalpha() and model.pieces(word.text) <= most
