"""The options that `rank`, `hits` and `graph` share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from indexer.opening import open_index
from search.cli import commands
from search.cli.terminal import tell
from search.links.named import NamedGraph


def add_graph_options(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    parser.add_argument(
        "--edges", type=Path, metavar="FILE", help="use this file of `source,target` lines, and no index"
    )
    commands.add_json(parser)
    commands.add_limit(parser)


def chosen_graph(options: Namespace) -> NamedGraph:
    if not options.edges:
        return NamedGraph.of_index(open_index(options.index))
    from search.links.edgelist import lookalikes

    graph = NamedGraph.of_edge_list(options.edges)
    if pair := lookalikes(list(graph.ids)):
        tell(f"warning: {pair[0]} and {pair[1]} count as two pages; if they are one, spell it one way")
    for first in graph.entries.tolist():
        if " " in graph.ids[first] and not graph.in_degree[first] + graph.out_degree[first]:
            tell(f"warning: {graph.ids[first]} counts as a page; if it is a title, put # before it")
    return graph
