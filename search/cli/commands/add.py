"""`inlink add`"""

from argparse import ArgumentParser, Namespace
from functools import partial

from indexer.build.pipeline import add
from search.cli.commands.building import add_build_options, run_build


def configure(parser: ArgumentParser) -> None:
    help = "a folder, URL or archive; one that the index has, which may be given by name, is refreshed alone"
    parser.add_argument("source", metavar="SOURCE", help=help)
    parser.add_argument(
        "--name", help="for in:NAME, ids and `inlink remove` (default: the folder's or host's)"
    )
    add_build_options(parser)


def run(options: Namespace) -> None:
    run_build(partial(add, options.source, name=options.name), options)
