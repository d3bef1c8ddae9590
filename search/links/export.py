"""Writes the graph for other programs. Whatever a page is called, it arrives there as text."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

from search.links.edgelist import FORMULA
from search.links.named import NamedGraph
from search.links.ranks import top_pages

# What XML forbids, or a terminal acts on.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_EDGE_LIST_DATA = {"pagerank": "double", "in_degree": "int", "out_degree": "int"}
_INDEX_DATA = {"title": "string", "url": "string", "trust": "double"}


def write_csv(graph: NamedGraph, path: Path) -> None:
    """An edge list that `--edges` reads back. A page without any link has a row with no target."""
    names = ["'" * bool(FORMULA.match(name)) + name for name in map(_writable, graph.ids)]
    alone = (graph.in_degree + graph.out_degree == 0).nonzero()[0].tolist()
    with _created(path) as file:
        file.write("source,target\n")
        # All quoted, or else a name that starts with # would make its row a comment.
        rows = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        rows.writerows((names[source], names[target]) for source, target, _ in _edges(graph))
        rows.writerows((names[page], "") for page in alone)


def write_graphml(graph: NamedGraph, path: Path) -> None:
    names = [quoteattr(_writable(name)) for name in graph.ids]
    kinds = _EDGE_LIST_DATA | (_INDEX_DATA if graph.index else {})
    keys = [("node", *key) for key in kinds.items()] + [("edge", "in_menu", "boolean")]
    with _created(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, name, kind in keys:
            file.write(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        for page in top_pages(graph, graph.size):
            data = "".join(_data(name, getattr(page, name)) for name in kinds)
            file.write(f"<node id={quoteattr(_writable(page.id))}>{data}</node>\n")
        in_menu = _data("in_menu", "false"), _data("in_menu", "true")
        for source, target, is_menu in _edges(graph):
            file.write(f"<edge source={names[source]} target={names[target]}>{in_menu[is_menu]}</edge>\n")
        file.write("</graph>\n</graphml>\n")


def _created(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="")


def _edges(graph: NamedGraph) -> Iterator[tuple[int, int, bool]]:
    return zip(graph.sources.tolist(), graph.targets.tolist(), graph.in_menu.tolist(), strict=True)


def _data(key: str, value: object) -> str:
    return f'<data key="{key}">{escape(_writable(str(value)))}</data>'


def _writable(text: str) -> str:
    """Percent-encoded and not dropped, so that two ids stay two."""
    return _UNWRITABLE.sub(lambda character: quote(character[0]), text)
