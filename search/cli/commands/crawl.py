"""`inlink crawl`"""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import defaultdict
from dataclasses import fields

from crawler.base.wording import counted, some_of
from indexer.build.pipeline import build
from indexer.build.report import BuildReport
from indexer.build.settings import Settings
from search.cli import commands
from search.cli.progress import progress_bar
from search.cli.terminal import columns, plain, print_json, tell

_EXAMPLES = 3
_MARGIN = 9


def configure(parser: ArgumentParser) -> None:
    number = commands.whole_number
    parser.add_argument(
        "sources", nargs="*", metavar="SOURCE", help="a folder, URL or WARC file; none refreshes the index"
    )
    commands.add_index(parser)
    commands.add_json(parser)
    parser.add_argument(
        "--replace", action="store_true", help="start afresh, even over an index of other sources"
    )

    add = parser.add_argument_group("what to take (a refresh remembers these; '' clears a list)").add_argument
    add("--include", action="append", metavar="GLOB", help="only paths that match; may be repeated")
    add("--exclude", action="append", metavar="GLOB", help="no paths that match; may be repeated")
    add("--base-url", metavar="URL", help="where the folder lives on the web")
    add("--language", metavar="CODE", help="of pages that declare none (default: en)")
    add("--teleport", type=float, metavar="A", help="PageRank's chance of a random jump (default: 0.1)")
    add(
        "--trust",
        action="append",
        metavar="PAGE",
        help="a page that trust flows from (default: the entry pages)",
    )

    add = parser.add_argument_group("live sites").add_argument
    add("--max-pages", type=number, metavar="N", help="stop after this many pages")
    add("--max-depth", type=number, metavar="N", help="follow at most this many links from the start")
    add("--delay", type=float, metavar="SECONDS", help="between requests to a host")
    add(
        "--header",
        type=_header,
        action="append",
        default=[],
        metavar="'NAME: VALUE'",
        help="send this; it is never stored",
    )

    add = parser.add_argument_group("where to work").add_argument
    add("--processes", type=number, metavar="N", help="on this machine (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="on a Dask cluster with shared storage")


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon or len(name.split()) != 1 or not name.isascii() or not text.isprintable():
        raise ArgumentTypeError("a header is one line of the form 'Name: value'")  # without echoing a secret
    return name.strip(), value.strip()


def run(options: Namespace) -> None:
    with progress_bar() as progress:
        report = build(
            options.sources,
            options.index,
            replace=options.replace,
            headers=dict(options.header),
            processes=options.processes,
            scheduler=options.scheduler,
            progress=progress,
            **{setting.name: getattr(options, setting.name) for setting in fields(Settings)},
        )
    for warning in report.warnings:
        tell(f"warning: {warning}")
    if options.json:
        print_json(vars(report) | {"skipped": [skip._asdict() for skip in report.skipped]})
    else:
        _show(report)
        where = "" if str(options.index) == "inlink-index" else f" --index {shlex.quote(str(options.index))}"
        tell(f"Next: inlink search{where}")


def _show(report: BuildReport) -> None:
    size = f"{counted(report.pages, 'page')} and {counted(report.links, 'link')}"
    print(f"Indexed {size} in {report.seconds:.1f} s.")
    if report.changes is not None:
        changes = ", ".join(f"{count:,} {what}" for what, count in report.changes.items() if count)
        print(f"Since the last crawl: {changes or 'nothing changed'}.")
    if report.merged:
        print(f"Redirects and copies merged into their pages: {report.merged:,}.")
    if report.nofollow:
        print(f"Links marked nofollow, and not counted: {report.nofollow:,}.")
    if report.trusted_count == report.pages > 1:
        print("Trusted: every page alike, for want of a front page that leads to them. See --trust.")
    else:
        print(plain(f"Trusted: {some_of(report.trusted, _EXAMPLES, report.trusted_count)}"))
    by_reason = defaultdict(list)
    for skip in report.skipped:
        by_reason[skip.reason].append(skip.id)
    if by_reason:
        print(f"Skipped {len(report.skipped):,} (--json lists them all):")
    for reason, ids in sorted(by_reason.items(), key=lambda item: -len(item[1])):
        print(plain(f"{len(ids):>7,}  {reason}"))
        room = columns() - _MARGIN
        lines = (some_of(ids, shown) for shown in range(_EXAMPLES, 0, -1))
        print(" " * _MARGIN + plain(next((line for line in lines if len(line) <= room), some_of(ids, 1))))
