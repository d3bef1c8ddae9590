"""Finds a model by its name: a folder, or a repository of the Hugging Face hub. Only a build downloads."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from crawler.base.errors import InlinkError
from indexer.format.vectors import ModelInfo
from indexer.meaning.model import (
    CONFIGURATION,
    NETWORKS,
    TOKENIZER,
    SentenceModel,
    check_extra,
    checksum_of,
)

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_CARD = "README.md"
_MULTILINGUAL = 100_000  # tokens in the vocabulary. English takes 30,000 to 50,000
_UNRELATED = (
    "The soup needs a pinch of salt.",
    "How do I sort a list of numbers?",
    "Parliament passed the budget on Tuesday.",
    "Owls hunt mice at night.",
    "Tighten the bolts of the rear wheel.",
    "She sang the second verse alone.",
)


def obtain(name: str, revision: str = "") -> tuple[Path, ModelInfo]:
    """The folder that has this model, downloaded if need be, and what an index should remember of it."""
    check_extra()
    with _explained(name, "give --semantic a model of the hub, or a folder, that has an ONNX export"):
        if os.path.isdir(place := os.path.expanduser(name)):
            name, revision, folder = os.path.abspath(place), "", Path(place).absolute()
        elif _HUB_NAME.fullmatch(name) and not os.path.exists(name):
            folder = _download(name, revision)
            revision = folder.name
        else:
            raise InlinkError("it is no folder, and no name on the hub such as OWNER/MODEL")
        checksum, model = checksum_of(folder), SentenceModel(folder)
        return folder, ModelInfo(name, revision, checksum, _languages(folder, model), _baseline(model))


def load(info: ModelInfo) -> SentenceModel:
    """The very model that an index was built with, from this machine's disk."""
    check_extra()
    with _explained(info.name, "mend the index with `inlink crawl --semantic [MODEL]`"):
        folder = _cached(info) if info.revision else Path(info.name)
        if not folder.is_dir():
            raise InlinkError("it is missing from this machine")
        if checksum_of(folder) != info.checksum:
            raise InlinkError("it has changed since the index was built")
        return SentenceModel(folder)


@contextmanager
def _explained(name: str, remedy: str) -> Iterator[None]:
    """These libraries raise bare `Exception`s, with messages of many lines."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InlinkError(f"the model {name} cannot be used: {_first_line(error)}; {remedy}") from error


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _cached(info: ModelInfo) -> Path:
    """By the cache's documented layout: importing the hub's own functions takes a fifth of a second."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{info.name.replace('/', '--')}", "snapshots", info.revision)


def _download(name: str, revision: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from tqdm import tqdm

    is_cached = bool(try_to_load_from_cache(name, TOKENIZER, revision=revision or None))

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: object, **options: object) -> None:
            """Only for a first download, on a terminal, and gone afterwards."""
            super().__init__(*arguments, **options | {"disable": is_cached or None, "leave": False})

    for network in NETWORKS:
        wanted = [*CONFIGURATION, _CARD, network, f"{network}?data*"]
        try:
            folder = Path(
                snapshot_download(name, revision=revision or None, allow_patterns=wanted, tqdm_class=Bar)
            )
        except OSError as error:  # which the hub's own are, too
            why = _first_line(error.__cause__ or error)
            raise InlinkError(f"it is not on the hub, or the hub is out of reach ({why})") from error
        if (folder / network).exists():
            break
        revision = folder.name
    return folder


def _languages(folder: Path, model: SentenceModel) -> list[str]:
    """Those that its card names. Without any, a small vocabulary is taken for English."""
    from huggingface_hub import metadata_load

    card = metadata_load(folder / _CARD) if (folder / _CARD).is_file() else None
    named = (card or {}).get("language") or []
    codes = [str(code).lower().partition("-")[0] for code in ([named] if isinstance(named, str) else named)]
    if "multilingual" in codes or (not codes and model.vocabulary_size >= _MULTILINGUAL):
        return []
    return sorted({code for code in codes if len(code) <= 3}) or ["en"]


def _baseline(model: SentenceModel) -> float:
    cosines = np.inner([*map(model.query, _UNRELATED)], [*map(model.passage, _UNRELATED)])
    return round(float(cosines[~np.eye(len(_UNRELATED), dtype=np.bool_)].mean()), 2)
