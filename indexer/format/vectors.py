"""The vectors file: where each passage is, and what a sentence model made of it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from crawler.base.arrayfile import ArrayFile
from crawler.base.arrays import Array
from crawler.base.schema import Schema
from indexer.format.columns import View, array, bounds, numbers, strings
from indexer.format.pages import Pages

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class ModelInfo:
    """What an index remembers of its model."""

    name: str  # on the hub, or an absolute path
    revision: str  # the hub's commit; empty for a folder
    checksum: str  # of all the files that shape a vector
    languages: list[str]  # that it reads; empty for any
    baseline: float  # the cosine that it gives to texts that have nothing in common

    def reads(self, language: str) -> bool:
        return not language or not self.languages or language in self.languages

    def reads_pages(self, pages: Pages) -> Array:
        return np.array([*map(self.reads, pages.languages)]).take(pages.language)


MODEL = Schema(
    ModelInfo,
    name="name",
    revision="revision",
    checksum="checksum",
    languages="languages",
    baseline="baseline",
)


class Vectors(View):
    """One for each distinct passage: `scale` times its bytes is of unit length."""

    digest: Array = array("vector.digest")  # of the model and the passage's text
    scale: Array = array("vector.scale")
    values: Array = array("vector.values")  # signed bytes, vector after vector

    @classmethod
    def of(cls, digests: Array, vectors: Array) -> Self:
        values = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True)))
        scale = 1 / np.linalg.norm(values, axis=1)
        return cls(digest=digests, scale=scale.astype(np.float32), values=values.astype(np.int8).ravel())

    @property
    def matrix(self) -> Array:
        return self.values.reshape(len(self.scale), -1)


class Passages(View):
    """In the order of their pages, and of the text. A page that the model does not read has none."""

    page_passages: Array = bounds("page.passages")
    start: Array = numbers("passage.start")  # in positions, from the start of its page
    size: Array = numbers("passage.size")
    passage_links: Array = bounds("passage.links")
    link_target: Array = numbers("link.target")  # each once


class Pairing(View):
    vector: Array = numbers("passage.vector")
    stand_in: Array = numbers("page.stand_in")  # whose passages count for it: itself, or its current edition
    made_from: list[str] = strings("made_from")  # the index file, and the checksum of the model


class Embedded(NamedTuple):
    vectors: Vectors
    passages: Passages
    pairing: Pairing

    @classmethod
    def read(cls, file: ArrayFile) -> "Embedded":
        return cls(Vectors.read(file), Passages.read(file), Pairing.read(file))
