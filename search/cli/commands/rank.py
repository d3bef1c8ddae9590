"""`inlink rank`"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from crawler.base.errors import InlinkError
from crawler.base.wording import counted
from search.cli.commands.graph_options import add_graph_options, chosen_graph
from search.cli.links.layout import page_table, say, score
from search.cli.terminal import print_json, tell
from search.links.named import NamedGraph
from search.links.ranks import RankedPage, ranked_pages, top_pages


def configure(parser: ArgumentParser) -> None:
    add_graph_options(parser)
    add = parser.add_argument_group("run PageRank again").add_argument
    add("--teleport", type=float, metavar="A", help="the chance of a random jump: above 0, up to 1")
    add("--trust", action="append", metavar="PAGE", help="jump only to this page; may be repeated")
    add("--save", action="store_true", help="keep --teleport and --trust in the index, for searches")
    add("--trace", action="store_true", help="show each step of the power iteration")
    add("--start", metavar="PAGE", help="start the trace with the walker on this page")


def run(options: Namespace) -> None:
    is_changed = options.teleport is not None or options.trust is not None
    if options.save and options.edges:
        raise InlinkError("an edge list has no index to save to; leave out --save or --edges")
    if options.save and not is_changed:
        raise InlinkError("there is nothing to save; add --teleport A or --trust PAGE")
    if options.start is not None and not options.trace:
        raise InlinkError("--start changes the steps but not the result; add --trace to see them")
    graph = chosen_graph(options)
    if graph.index and not is_changed and not options.trace:
        _report(
            options,
            graph,
            top_pages(graph, options.limit),
            graph.index.manifest.summary["iterations"],
            graph.teleport,
        )
        return
    _rerun(options, graph)
    if options.save:
        tell("Saved: searches and refreshes now use these settings.")
    elif graph.index and is_changed:
        tell("The index is unchanged; add --save to keep these settings.")


def _rerun(options: Namespace, graph: NamedGraph) -> None:
    # Listing the stored ranks needs none of this.
    from search.cli.links.traces import show_rank_trace, trace_pagerank
    from search.links.rerun import Rerun

    rerun = Rerun.of(graph, options.teleport, list(filter(None, options.trust or [])))
    result, more = rerun.pagerank(), {}
    if options.trace:
        start = None if options.start is None else graph.page_named(options.start)
        trace, result = trace_pagerank(graph, rerun.walk(), start, result.scores)
        if options.json:
            more["trace"] = asdict(trace)
        else:
            show_rank_trace(trace)
    if options.save:
        _save(options)
        graph = chosen_graph(options)
    trust = graph.index.ranks.trust if graph.index and options.save else rerun.trust()
    pages = ranked_pages(rerun.graph, result.scores, trust, options.limit)
    _report(options, graph, pages, result.iterations, rerun.teleport, **more)


def _save(options: Namespace) -> None:
    from indexer.build.pipeline import rerank
    from search.cli.progress import progress_bar

    with progress_bar() as progress:
        rerank(options.index, progress=progress, teleport=options.teleport, trust=options.trust)


def _report(
    options: Namespace,
    graph: NamedGraph,
    pages: list[RankedPage],
    iterations: int,
    teleport: float,
    **more: Any,
) -> None:
    if options.json:
        print_json(
            {"iterations": iterations, "teleport": teleport, "pages": list(map(asdict, pages)), **more}
        )
        return
    rows = [
        (
            score(page.pagerank),
            *([] if page.trust is None else [score(page.trust)]),
            f"{page.in_degree:,}",
            page.id,
        )
        for page in pages
    ]
    print(page_table(("PageRank", *["trust"] * bool(graph.index), "in-degree", "page"), rows))
    jumps = f" to {', '.join(options.trust)}" if any(options.trust or []) else ""
    size = f"{counted(graph.size, 'page')} and {counted(len(graph.targets), 'edge')}"
    print()
    say(f"{size}; teleport {teleport:g}{jumps}; {counted(iterations, 'iteration')}.")
