"""`inlink crawl`"""

from argparse import ArgumentParser, Namespace
from functools import partial

from indexer.build.pipeline import build
from search.cli.commands.building import add_build_options, run_build


def configure(parser: ArgumentParser) -> None:
    help = "a folder, URL or archive; none refreshes the index. With --replace, no other source stays"
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=help)
    add_build_options(parser)


def run(options: Namespace) -> None:
    run_build(partial(build, options.sources), options)
