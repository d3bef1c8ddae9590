"""`inlink serve`"""

import asyncio
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from search.cli import commands
from search.cli.terminal import tell
from search.web.server import serve


def configure(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    parser.add_argument(
        "--port", type=_port, default=8000, metavar="N", help="listen on this port (default: 8000; 0: any)"
    )
    help = "listen on this address (default: 127.0.0.1, which only this machine can reach)"
    parser.add_argument("--host", type=str.strip, default="127.0.0.1", metavar="ADDRESS", help=help)
    help = "also answer to this host name, as behind a reverse proxy; may be repeated"
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help=help)


def run(options: Namespace) -> None:
    asyncio.run(serve(options.index, options.host, options.port, options.allow_host, tell))


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text} is not a port; give a number from 0 to 65535")
    return int(text)
