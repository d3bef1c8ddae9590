"""`inlink demo`"""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from indexer.build.pipeline import build
from search.cli import commands
from search.cli.prompt import Session
from search.cli.terminal import tell, wrapped
from search.engine import Engine

CORPUS = Path(__file__).resolve().parents[3] / "corpus"
QUERY = "Brightwater"

_STORY = (
    f"{QUERY} makes lamps. Its home page is nearly all pictures, while its copyright page and a rival's "
    "page repeat the name. Only the words in other pages' links tell which is the one you want."
)


def configure(parser: ArgumentParser) -> None:
    commands.add_json(parser)
    help = "keep the demo's index in this folder, for the other commands (default: a temporary one)"
    parser.add_argument("--index", type=Path, metavar="DIR", help=help)


def run(options: Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="inlink-demo-", ignore_cleanup_errors=True) as temporary:
        index = options.index or Path(temporary)
        report = build(CORPUS, index, processes=1)
        tell(f"Indexed a small invented web: {report.pages} pages, {report.links} links.")
        session = Session(Engine.open(index), limit=5, as_json=options.json)
        if not options.json:
            print(f"\n{wrapped(_STORY, 0)}\n\n$ inlink compare {QUERY}\n")
        session.answer(f":compare {QUERY}")
        if sys.stdin.isatty() and not options.json:
            print("\nNow try: ferry times, :explain 1, or :compare tide table\n")
            session.run()
