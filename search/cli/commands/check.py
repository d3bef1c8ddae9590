"""`inlink check`"""

from argparse import ArgumentParser, Namespace

from crawler.base.wording import counted
from indexer.format.manifest import verify
from indexer.opening import up_to_date
from search.cli import commands
from search.cli.terminal import plain, print_json


def configure(parser: ArgumentParser) -> None:
    commands.add_index(parser)
    commands.add_json(parser)


def run(options: Namespace) -> None:
    manifest = verify(up_to_date(options.index))
    files, pages = manifest.files, manifest.summary["pages"]
    if options.json:
        print_json({"ok": True, "pages": pages, "files": len(files), "bytes": sum(files.values())})
    else:
        size = f"{counted(sum(files.values()), 'byte')} in {len(files)} files"
        print(f"{plain(str(options.index))} is whole: {counted(pages, 'page')}, {size}.")
