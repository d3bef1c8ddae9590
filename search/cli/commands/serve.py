"""`inlink serve`"""

import asyncio
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from search.cli import commands
from search.cli.terminal import tell
from search.web.server import serve
from search.web.settings import Settings, tidy_base_path, tidy_origin


def configure(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    parser.add_argument(
        "--port", type=_port, default=8000, metavar="N", help="listen on this port (default: 8000; 0: any)"
    )
    help = "listen on this address (default: 127.0.0.1, which only this machine can reach)"
    parser.add_argument("--host", type=str.strip, default="127.0.0.1", metavar="ADDRESS", help=help)
    help = "also answer to this host name, as behind a reverse proxy; may be repeated"
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help=help)
    add = parser.add_argument_group("as a site's own search").add_argument
    add("--base-path", default="", metavar="PATH", help="stand under this path, such as /search/")
    help = "offer search alone: no analysis, no explanations, and no path of this disk"
    add("--public", action="store_true", help=help)
    help = "let this origin's pages call the API, as in https://example.org (*: all); may be repeated"
    add("--allow-origin", action="append", default=[], metavar="ORIGIN", help=help)


def run(options: Namespace) -> None:
    origins = set(map(tidy_origin, options.allow_origin))
    settings = Settings(tidy_base_path(options.base_path), options.public, origins, options.allow_host)
    asyncio.run(serve(options.index, options.host, options.port, settings, tell))


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text} is not a port; give a number from 0 to 65535")
    return int(text)
