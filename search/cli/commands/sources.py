"""`inlink sources`"""

from argparse import ArgumentParser, Namespace

from search.cli import commands
from search.cli.inventory import show_sources
from search.inventory import sources


def configure(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    commands.add_json(parser)


def run(options: Namespace) -> None:
    show_sources(sources(options.index), options.json)
