"""One module for each subcommand, with `configure(parser)` and `run(options)`; and the options they share."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_index(parser: ArgumentParser) -> None:
    default = os.environ.get("INLINK_INDEX") or "inlink-index"
    help = "the index folder (default: $INLINK_INDEX, or ./inlink-index)"
    parser.add_argument("--index", type=Path, default=default, metavar="DIR", help=help)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=whole_number, default=10, metavar="N", help="list this many (default: 10)"
    )


def add_words(parser: ArgumentParser, help: str) -> None:
    """The words arrive joined, as `options.query`."""
    parser.add_argument("words", nargs="*", default=[], metavar="WORD", help=help)


def add_model(parser: ArgumentParser) -> None:
    from search.scoring.models import DEFAULT_MODEL, MODELS  # commands that do not search need not load these

    parser.add_argument(
        "--model",
        choices=list(MODELS),
        default=DEFAULT_MODEL,
        type=str.lower,
        help=f"the text score (default: {DEFAULT_MODEL})",
    )
    help = "override a weight of the ranking formula; may be repeated"
    parser.add_argument(
        "--weight", type=_weight, action="append", default=[], metavar="NAME=VALUE", help=help
    )


def add_no_pagerank(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--no-pagerank", dest="pagerank", action="store_false", help="leave out the link score"
    )


def add_no_semantic(parser: ArgumentParser) -> None:
    help = "by words alone, though the index has vectors"
    parser.add_argument("--no-semantic", dest="semantic", action="store_false", help=help)


def add_no_correct(parser: ArgumentParser) -> None:
    help = "search for the words as typed, without mending typos or completing beginnings"
    parser.add_argument("--no-correct", dest="correct", action="store_false", help=help)


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return min(int(text), 2**40)


def _weight(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().lower().replace("-", "_"), float(value)
    except ValueError:
        raise ArgumentTypeError(f"{text} should be a name and a number, as in title=4") from None
