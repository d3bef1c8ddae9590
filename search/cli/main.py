"""The `inlink` command. Each subcommand is a module of `search.cli.commands`, loaded only when it is used."""

import argparse
import errno
import gc
import io
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from crawler.base.errors import InlinkError
from crawler.base.version import __version__
from search.cli.endings import INTERRUPTED, is_out_of_memory, prompt_interruption
from search.cli.terminal import columns, tell

COMMANDS = {
    "demo": "index the bundled corpus and show what anchor text does",
    "crawl": "build or refresh an index from folders, URLs, WARC, WACZ or ZIM files",
    "add": "add one source to an index, with options of its own",
    "remove": "take a source out of an index",
    "sources": "list an index's sources",
    "search": "search an index; without words, open the prompt",
    "show": "print a stored page, or one section, as Markdown",
    "compare": "show the rankings with and without anchor text side by side",
    "eval": "measure the ranking variants on judged queries",
    "rank": "list pages by PageRank",
    "hits": "list hubs and authorities",
    "graph": "report on the link structure",
    "serve": "serve the search page and the JSON API",
    "mcp": "serve an assistant, by the Model Context Protocol on stdin and stdout",
    "check": "verify every byte of an index",
}
_TEXT = "\0"  # marks an argument as query text; no real argument can contain it


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"{self.prog}: {message.replace(_TEXT, '')}; see `{self.prog} --help`")
        sys.exit(2)


def main(argv: list[str] | None = None) -> int:
    # No matrix here is dense, and starting the BLAS threads takes longer than a search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # loading modules alone would set off dozens of collections
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with prompt_interruption():
        try:
            _dispatch(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()
            gc.freeze()  # or leaving would take apart, one by one, objects that are about to vanish anyway
        except KeyboardInterrupt:
            return INTERRUPTED
        except BrokenPipeError:  # as with `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except Exception as error:
            if not (message := _explained(error)):
                raise
            tell(f"inlink: {message}")
            return 1
    return 0


def _explained(error: Exception) -> str:
    """The cause and the remedy, unless the fault is inlink's own."""
    if is_out_of_memory(error):
        return "out of memory; close other programs, or for a build give a lower --processes"
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "free some disk space and try again" if full else "check the path and its permissions"
        return f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}; {remedy}"
    return str(error) if isinstance(error, InlinkError) else ""


def _dispatch(argv: list[str]) -> None:
    if not argv or argv[0] not in COMMANDS:
        _overview(argv)
    name, *arguments = argv
    command = import_module(f"search.cli.commands.{name}")
    parser = _Parser(
        f"inlink {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        allow_abbrev=False,
        formatter_class=partial(argparse.HelpFormatter, width=columns() - 2),  # or it loads `shutil` to ask
    )
    command.configure(parser)
    takes_words = parser.get_default("words") is not None
    options, unknown = parser.parse_known_intermixed_args(_mark_text(arguments) if takes_words else arguments)
    if unknown:
        hint = " (to search for it, put -- before the query)" if takes_words else ""
        parser.error(f"unknown argument {unknown[0]}{hint}")
    if takes_words:
        options.query = " ".join(options.words).replace(_TEXT, "").encode(errors="replace").decode()
    try:
        command.run(options)
    except (LookupError, ValueError, MemoryError):
        _blame_damage(options.index)
        raise


def _blame_damage(index: Path | None) -> None:
    """Searching takes an index's bytes on trust, so a changed one can break it anywhere."""
    from indexer.format.manifest import MANIFEST, verify

    if index and (index / MANIFEST).exists():
        verify(index)


def _mark_text(arguments: list[str]) -> list[str]:
    """Whatever follows `--` is query text, and so is `-word`, since every option but -h has two dashes."""
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    is_text = [argument[:1] == "-" and argument[1:2].isalpha() and argument != "-h" for argument in arguments]
    return [
        _TEXT * (is_text[place] or place > cut) + argument
        for place, argument in enumerate(arguments)
        if place != cut
    ]


def _overview(argv: list[str]) -> NoReturn:
    listing = "\n".join(f"  {name:<9}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        "inlink",
        usage="inlink COMMAND [OPTION...]",
        description=f"Search a site by its text, its anchor text and its links.\n\ncommands:\n{listing}",
        epilog="Start with `inlink demo`. Every command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"inlink {__version__}")
    if parser.parse_known_args(argv)[1]:
        parser.error(f"{argv[0]} is not a command; start with one of {', '.join(COMMANDS)}")
    parser.print_help()
    sys.exit(0)
