"""What `crawl` and `add` share: their options, and the report of a build."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import defaultdict
from collections.abc import Callable

from crawler.base.errors import InlinkError
from crawler.base.wording import counted, some_of
from crawler.sources.headers import parse_header
from indexer.build.report import BuildReport, IncompleteRefresh
from indexer.build.settings import DEFAULTS
from indexer.format.vectors import DEFAULT_MODEL
from search.cli import commands
from search.cli.progress import progress_bar
from search.cli.terminal import columns, plain, print_json, tell

_EXAMPLES = 3
_MARGIN = 9


def add_build_options(parser: ArgumentParser) -> None:
    number, fraction = _or_blank(commands.whole_number), _or_blank(float)
    commands.add_index(parser)
    commands.add_json(parser)
    parser.add_argument(
        "--replace", action="store_true", help="read everything afresh, even if many pages are lost"
    )

    add = parser.add_argument_group("what to take (a refresh remembers these; '' clears one)").add_argument
    add("--include", action="append", metavar="GLOB", help="only paths that match; may be repeated")
    add("--exclude", action="append", metavar="GLOB", help="no paths that match; may be repeated")
    add("--content", action="append", metavar="CSS", help="a page's text is only what this selects")
    add("--ignore", action="append", metavar="CSS", help="and never what this selects; may be repeated")
    add("--base-url", metavar="URL", help="where the folder lives on the web")
    add("--language", metavar="CODE", help="of pages that declare none (default: detect it)")
    add("--teleport", type=fraction, metavar="A", help="PageRank's chance of a random jump (default: 0.1)")
    add(
        "--trust",
        action="append",
        metavar="PAGE",
        help="a page that trust flows from (default: the entry pages)",
    )

    add = parser.add_argument_group("meaning (likewise, for the whole index)").add_argument
    help = f"also index passages by meaning, with a hub's model or a folder's (default: {DEFAULT_MODEL})"
    add("--semantic", nargs="?", const=True, metavar="MODEL", help=help)
    add("--no-semantic", dest="semantic", action="store_const", const=False, help="drop the vectors")

    add = parser.add_argument_group("live sites (likewise)").add_argument
    add("--max-pages", type=number, metavar="N", help="stop after this many pages")
    add("--max-depth", type=number, metavar="N", help="follow at most this many links from the start")
    add("--delay", type=fraction, metavar="SECONDS", help="between requests to a host")
    add(
        "--header",
        type=_or_blank(_header),
        action="append",
        metavar="'NAME: VALUE'",
        help="send this; its value is never stored, so a refresh needs it again",
    )

    add = parser.add_argument_group("where to work").add_argument
    help = "on this machine (default: one for each core)"
    add("--processes", type=commands.whole_number, metavar="N", help=help)
    add("--scheduler", metavar="ADDRESS", help="on a Dask cluster with shared storage")


def _or_blank(parse: Callable[[str], object]) -> Callable[[str], object]:
    def number(text: str) -> object:  # argparse puts the function's name in its complaint
        return text and parse(text)

    return number


def _header(text: str) -> tuple[str, str]:
    try:
        return parse_header(text)
    except InlinkError as error:
        raise ArgumentTypeError(error) from None


def run_build(build: Callable[..., BuildReport], options: Namespace) -> None:
    """Call `build` with the options that `add_build_options` defines, and print its report."""
    try:
        with progress_bar() as progress:
            report = build(
                options.index,
                semantic=options.semantic,
                replace=options.replace,
                headers=options.header and dict(filter(None, options.header)),
                processes=options.processes,
                scheduler=options.scheduler,
                progress=progress,
                **{name: getattr(options, name) for name in DEFAULTS},
            )
    except IncompleteRefresh as incomplete:
        if incomplete.report:
            print_report(incomplete.report, options.json)
        raise
    print_report(report, options.json)
    if not options.json:
        where = "" if str(options.index) == "inlink-index" else f" --index {shlex.quote(str(options.index))}"
        tell(f"Next: inlink search{where}")


def print_report(report: BuildReport, as_json: bool) -> None:
    for warning in report.warnings:
        tell(f"warning: {warning}")
    if as_json:
        print_json(vars(report) | {"skipped": [skip._asdict() for skip in report.skipped]})
    else:
        _show(report)


def _show(report: BuildReport) -> None:
    size = f"{counted(report.pages, 'page')} and {counted(report.links, 'link')}"
    print(f"Indexed {size} in {report.seconds:.1f} s.")
    if report.changes is not None:
        changes = ", ".join(f"{count:,} {what}" for what, count in report.changes.items() if count)
        print(f"Since the last crawl: {changes or 'nothing changed'}.")
    if report.passages is not None:
        print(f"Passages indexed by meaning: {report.passages:,} ({report.embedded:,} embedded now).")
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
