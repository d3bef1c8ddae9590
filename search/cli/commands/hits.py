"""`inlink hits`"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from crawler.base.errors import InlinkError
from crawler.base.wording import counted
from search.cli import commands
from search.cli.commands.graph_options import add_graph_options, chosen_graph
from search.cli.links.layout import page_table, say, score
from search.cli.terminal import print_json, tell
from search.engine import Engine
from search.links.hubs import HubsAndAuthorities, around_query, hubs_and_authorities, whole_graph


def configure(parser: ArgumentParser) -> None:
    commands.add_words(parser, "the query; without one, the whole graph is scored")
    add_graph_options(parser)
    commands.add_no_correct(parser)
    parser.add_argument("--menus", action="store_true", help="count the links that only menus make, too")
    parser.add_argument("--trace", action="store_true", help="show each round")


def run(options: Namespace) -> None:
    if options.words and options.edges:
        raise InlinkError("an edge list has no text to search; leave out the words or --edges")
    graph = chosen_graph(options)
    if graph.index and options.words:
        subgraph = around_query(graph, Engine(graph.index), options.query, options.menus, options.correct)
    else:
        subgraph = whole_graph(graph, options.menus)
    result, more = hubs_and_authorities(subgraph, options.limit), {}
    if options.trace:
        from search.cli.links.traces import show_hits_trace, trace_hits

        trace = trace_hits(subgraph)
        if options.json:
            more["trace"] = asdict(trace)
        elif result.links:
            show_hits_trace(trace)
    if options.json:
        print_json(asdict(result) | more)
    else:
        _show(result, subgraph.skips_menus)
    if not result.converged:
        tell(
            f"warning: the scores still moved after {result.iterations:,} rounds; two groups are nearly tied"
        )


def _show(result: HubsAndAuthorities, skips_menus: bool) -> None:
    if result.corrected:
        say(f"Showing results for {result.corrected} (--no-correct searches as typed)")
    if result.root == 0:
        say(f"No page matches {' or '.join(result.unmatched_filters) or 'the query'}.")
        return
    pages = counted(result.base, "page")
    if result.root is not None:
        neighbours = counted(result.base - result.root, "neighbour")
        pages = f"{counted(result.root, 'page')} found, {neighbours}"
    links = counted(result.links, "edge") + " outside menus" * skips_menus
    if not result.links:
        say(f"{pages} and {links}, so no page is a hub or an authority.")
        return
    print(
        page_table(("authority", "page"), [(score(page.authority), page.id) for page in result.authorities])
    )
    print(
        "\n" + page_table(("      hub", "page"), [(score(page.hub), page.id) for page in result.hubs]) + "\n"
    )
    say(f"{pages} and {links}; {counted(result.iterations, 'round')}.")
