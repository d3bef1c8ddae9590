"""`inlink compare`"""

from argparse import ArgumentParser, Namespace

from crawler.base.errors import InlinkError
from search.cli import commands
from search.cli.display import show_comparison
from search.cli.terminal import print_json
from search.comparison import compare
from search.engine import Engine


def configure(parser: ArgumentParser) -> None:
    commands.add_words(parser, "the query")
    commands.add_index(parser)
    commands.add_json(parser)
    commands.add_limit(parser)
    commands.add_no_pagerank(parser)
    commands.add_no_correct(parser)
    commands.add_model(parser)


def run(options: Namespace) -> None:
    if not options.words:
        raise InlinkError("compare needs a query, as in `inlink compare ferry times`")
    engine, weights = Engine.open(options.index), dict(options.weight)
    comparison = compare(
        engine,
        options.query,
        options.limit,
        options.pagerank,
        model=options.model,
        weights=weights,
        correct=options.correct,
    )
    if options.json:
        print_json(comparison.to_json())
    else:
        show_comparison(comparison)
