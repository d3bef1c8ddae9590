"""`inlink compare`"""

from argparse import ArgumentParser, Namespace

from crawler.base.errors import InlinkError
from search.cli import commands
from search.cli.display import show_comparison
from search.cli.terminal import print_json
from search.comparison import CONTRASTS, compare
from search.engine import Engine


def configure(parser: ArgumentParser) -> None:
    commands.add_words(parser, "the query")
    commands.add_index(parser)
    commands.add_json(parser)
    commands.add_limit(parser)
    help = "what the left ranking lacks (default: anchors)"
    parser.add_argument("--without", choices=list(CONTRASTS), default="anchors", type=str.lower, help=help)
    commands.add_no_pagerank(parser)
    commands.add_no_semantic(parser)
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
        without=options.without,
        model=options.model,
        weights=weights,
        correct=options.correct,
        semantic=options.semantic,
    )
    if options.json:
        print_json(comparison.to_json())
    else:
        show_comparison(comparison)
