"""The last step of a build: the choice of a model, and the commit of its vectors."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from crawler.base.arrayfile import is_intact
from crawler.base.errors import InlinkError
from crawler.base.wording import counted
from crawler.base.workers import Workers
from indexer.build.embedding import Embedding
from indexer.format.commit import IndexFolder
from indexer.format.manifest import Manifest, read_manifest
from indexer.format.vectors import DEFAULT_MODEL, ModelInfo
from indexer.meaning.finding import load, obtain
from indexer.read.index import Index

# A model's name or folder. True is the index's own, or else the default; False drops it; None keeps it.
Semantic: TypeAlias = str | os.PathLike[str] | bool | None


class Inherited(NamedTuple):
    """What a new word index carries over, so that only its new passages need be embedded."""

    model: ModelInfo | None = None
    vectors: Path | None = None

    @classmethod
    def of(cls, path: Path, old: Manifest | None) -> "Inherited":
        if not old or not old.vectors_file:
            return cls(old.model if old else None)
        file = path / old.vectors_file
        return cls(old.model, file if file.exists() and is_intact(file) else None)


def would_change(semantic: Semantic, path: Path) -> bool:
    """Whether this choice adds, finishes, mends or drops the vectors of the index there."""
    if semantic is None:
        return False
    manifest = read_manifest(path)
    model = manifest.model
    if not semantic or not model:
        return bool(semantic) != bool(model)
    try:
        load(model)
    except InlinkError:
        return True
    is_own = semantic is True or model.name in (os.fspath(semantic), os.path.abspath(semantic))
    return not is_own or not Index(path, manifest).embedded


class Outcome(NamedTuple):
    passages: int | None  # as in `BuildReport`
    embedded: int
    warnings: list[str]


def update_vectors(folder: IndexFolder, semantic: Semantic, workers: Workers) -> Outcome:
    manifest = read_manifest(folder.path)
    files, model = None, manifest.model
    if semantic:
        try:
            files, model = _chosen(semantic, model)
        except InlinkError:
            with suppress(InlinkError):  # a slip in a model's name must not cost the index its own
                update_vectors(folder, None, workers)
            raise
    elif semantic is not None:
        model = None
    if model != manifest.model:  # remembered at once, so that any later build resumes
        folder.commit(
            [], manifest.with_vectors(model, Inherited.of(folder.path, manifest).vectors if model else None)
        )
    if not model:
        folder.drop_batches()
        return Outcome(None, 0, [])
    index = Index.open(folder.path)
    if index.embedded:
        return Outcome(len(index.embedded.vectors.digest), 0, _unread(index, model))
    embedding = Embedding(folder, index, workers)
    if missing := embedding.missing:
        embedding.embed(files or _files_of(model))
    embedding.commit()
    return Outcome(len(embedding), missing, _unread(index, model))


def _unread(index: Index, model: ModelInfo) -> list[str]:
    if not (count := int((~model.reads_pages(index.pages)).sum())):
        return []
    return [
        f"the model reads only {', '.join(model.languages)}, so words alone find {counted(count, 'page')} in "
        "other languages; --semantic MODEL takes a multilingual one"
    ]


def _chosen(
    semantic: str | os.PathLike[str] | Literal[True], own: ModelInfo | None
) -> tuple[Path, ModelInfo]:
    if semantic is not True:
        return obtain(os.fspath(semantic))
    return obtain(own.name, own.revision) if own else obtain(DEFAULT_MODEL)


def _files_of(model: ModelInfo) -> Path:
    files, found = obtain(model.name, model.revision)
    if found.checksum != model.checksum:
        raise InlinkError(f"the model {model.name} has changed; give --semantic to embed every passage anew")
    return files
