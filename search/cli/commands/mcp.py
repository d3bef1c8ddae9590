"""`inlink mcp`"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from crawler.base.errors import MissingExtra
from search.cli import commands
from search.engine import Engine


def configure(parser: ArgumentParser) -> None:
    commands.add_index(parser)


def run(options: Namespace) -> None:
    if not find_spec("mcp"):
        raise MissingExtra("serving assistants", "mcp")
    from search.assistants import server_for

    server_for(Engine.open(options.index)).run("stdio")
