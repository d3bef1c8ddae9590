"""`inlink graph`"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from crawler.base.arrays import distinct
from crawler.base.errors import InlinkError
from search.cli.commands.graph_options import add_graph_options, chosen_graph
from search.cli.links.display import show_broken, show_page, show_report
from search.cli.terminal import print_json, tell
from search.links.broken import BrokenLinks, broken_links
from search.links.named import NamedGraph
from search.links.neighbours import neighbourhood
from search.links.report import Structure

_SUFFIXES = {"plot": (".png", ".svg", ".pdf"), "export": (".csv", ".graphml")}


def configure(parser: ArgumentParser) -> None:
    add_graph_options(parser)
    add = parser.add_argument
    add("--page", metavar="ID", help="report on this page alone")
    add("--broken", action="store_true", help="list every broken link, and exit with 1 if there is one")
    add("--entry", action="append", metavar="PAGE", help="count clicks from this page; may be repeated")
    add = parser.add_argument_group("write files in place of the report").add_argument
    help = "draw the degree distribution and the top pages: .png, .svg or .pdf"
    add("--plot", type=Path, action="append", default=[], metavar="FILE", help=help)
    help = "write the graph: .csv or .graphml"
    add("--export", type=Path, action="append", default=[], metavar="FILE", help=help)


def run(options: Namespace) -> None:
    files = _checked_files(options)
    graph = chosen_graph(options)
    if options.entry:
        graph = replace(graph, entries=distinct(np.array([graph.page_named(name) for name in options.entry])))
    page = None if options.page is None else graph.page_named(options.page)
    for path in files:
        _write(graph, path)
        tell(f"Wrote {path}")
    if options.broken:
        _list_broken(graph, page, options.json)
    elif page is not None:
        links, position = (
            neighbourhood(graph, page, options.limit),
            Structure(graph, options.limit).position(page),
        )
        if options.json:
            print_json(asdict(links) | asdict(position))
        else:
            show_page(links, position, graph.size)
    elif options.json:
        print_json(asdict(Structure(graph, options.limit).report()))
    elif not files:
        show_report(Structure(graph, options.limit).report())


def _list_broken(graph: NamedGraph, page: int | None, as_json: bool) -> None:
    if not graph.index:
        raise InlinkError("an edge list has no broken links; leave out --edges, and give an index")
    links = [link for link in broken_links(graph.index) if page is None or link.page == graph.ids[page]]
    if as_json:
        print_json(asdict(BrokenLinks(len(links), links)))
    else:
        show_broken(links)
    if links:
        sys.exit(1)


def _checked_files(options: Namespace) -> list[Path]:
    files = []
    for name, suffixes in _SUFFIXES.items():
        for path in getattr(options, name):
            if path.suffix.lower() not in suffixes:
                raise InlinkError(
                    f"cannot tell the format of {path}; end its name with {' or '.join(suffixes)}"
                )
            if options.edges and path.exists() and path.samefile(options.edges):
                raise InlinkError(f"{path} is the edge list itself; give --{name} another file")
            files.append(path)
    return files


def _write(graph: NamedGraph, path: Path) -> None:
    if path.suffix.lower() in _SUFFIXES["plot"]:
        from search.cli.links.plot import draw  # Matplotlib takes longer to load than most reports

        draw(graph, path)
    else:
        from search.links.export import write_csv, write_graphml

        (write_csv if path.suffix.lower() == ".csv" else write_graphml)(graph, path)
