"""`inlink crawl`"""

import os
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from crawler.sources.locations import is_url, locate
from indexer.build.pipeline import build
from indexer.format.manifest import NoIndex, read_manifest
from indexer.meaning.model import TOKENIZER
from search.cli.commands.building import add_build_options, run_build


def configure(parser: ArgumentParser) -> None:
    help = "a folder, URL or archive; none refreshes the index. With --replace, no other source stays"
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=help)
    add_build_options(parser)


def run(options: Namespace) -> None:
    if not options.sources and _is_a_source(options.semantic, options.index):
        options.sources, options.semantic = [options.semantic], True
    run_build(partial(build, options.sources), options)


def _is_a_source(word: str | bool | None, index: Path) -> bool:
    """`crawl --semantic site/` names no model, though the parser must take it so."""
    if not isinstance(word, str) or os.path.exists(os.path.join(word, TOKENIZER)):
        return False
    try:
        return is_url(word) or any(locate(word) == each.location for each in read_manifest(index).sources)
    except NoIndex:
        return os.path.exists(word)
