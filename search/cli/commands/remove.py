"""`inlink remove`"""

from argparse import ArgumentParser, Namespace

from crawler.base.wording import counted
from indexer.build.pipeline import remove
from search.cli import commands
from search.cli.progress import progress_bar
from search.cli.terminal import plain, print_json, tell


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="the source's name or place, as `inlink sources` lists it"
    )
    commands.add_index(parser)
    commands.add_json(parser)


def run(options: Namespace) -> None:
    with progress_bar() as progress:
        report = remove(options.name, options.index, progress=progress)
    for warning in report.warnings if report else []:
        tell(f"warning: {warning}")
    if options.json:
        print_json({"removed": options.name, "pages": report.pages if report else 0})
    else:
        left = (
            f"The index has {counted(report.pages, 'page')}"
            if report
            else "It was the last, so the index is gone"
        )
        print(plain(f"Removed {options.name}. {left}."))
