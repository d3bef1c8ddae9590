"""Queries, scoring, evaluation and the interfaces; and the library's front door.

>>> import search
>>> search.build(["mirror/"], "inlink-index")
>>> search.Engine.open("inlink-index").search("ferry times").hits[0].url
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawler.base.errors import InlinkError
    from indexer.build.pipeline import add, build, remove, rerank
    from search.comparison import compare
    from search.engine import Engine
    from search.inventory import sources
    from search.reading.excerpts import read
    from search.weights import Weights

__all__ = [
    "Engine",
    "InlinkError",
    "Weights",
    "add",
    "build",
    "compare",
    "read",
    "remove",
    "rerank",
    "sources",
]

# Loaded on first use: searching must not wait for the parsers and SciPy.
_HOMES = {
    "Engine": "search.engine",
    "InlinkError": "crawler.base.errors",
    "Weights": "search.weights",
    "add": "indexer.build.pipeline",
    "build": "indexer.build.pipeline",
    "compare": "search.comparison",
    "read": "search.reading.excerpts",
    "remove": "indexer.build.pipeline",
    "rerank": "indexer.build.pipeline",
    "sources": "search.inventory",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'search' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
