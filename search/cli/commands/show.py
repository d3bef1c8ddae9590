"""`inlink show`"""

from argparse import ArgumentParser, Namespace

from search.cli import commands
from search.cli.pager import show_page
from search.engine import Engine


def configure(parser: ArgumentParser) -> None:
    help = "a page's id, path or URL; with a fragment, only that section and those below it"
    parser.add_argument("reference", metavar="ID[#FRAGMENT]", help=help)
    commands.add_index(parser)
    commands.add_json(parser)


def run(options: Namespace) -> None:
    show_page(Engine.open(options.index), options.reference, options.json)
