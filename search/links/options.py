"""The options that `rank`, `hits` and `graph` share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from indexer.reader import Index
from search import commands
from search.links.named import NamedGraph


def add_graph_options(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    parser.add_argument(
        "--edges", type=Path, metavar="FILE", help="use this file of `source,target` lines, and no index"
    )
    commands.add_json(parser)
    commands.add_limit(parser)


def chosen_graph(options: Namespace) -> NamedGraph:
    if options.edges:
        return NamedGraph.of_edge_list(options.edges)
    return NamedGraph.of_index(Index.open(options.index))
