"""An index's sources as a terminal shows them."""

import os
import shlex
from dataclasses import asdict

from search.cli.terminal import print_json, table
from search.inventory import Inventory, ListedSource


def show_sources(sources: list[ListedSource], as_json: bool, one_line: bool = False) -> None:
    if as_json:
        print_json(asdict(Inventory(sources)), one_line)
    else:
        print(table(("name", "pages", "last read", "place", "options"), map(_row, sources), (0, 2, 3, 4)))


def _row(source: ListedSource) -> tuple[str, ...]:
    is_missing = os.path.isabs(source.location) and not os.path.exists(source.location)
    read = (source.last_read or "")[:16].replace("T", " ")
    return (
        source.name,
        f"{source.pages:,}",
        read,
        source.location + " (missing)" * is_missing,
        _as_typed(source),
    )


def _as_typed(source: ListedSource) -> str:
    options = dict(source.options)
    options["header"] = [f"{name.title()}: ..." for name in options.pop("headers", [])]
    return " ".join(
        f"--{name.replace('_', '-')} {shlex.quote(str(each))}"
        for name, value in options.items()
        for each in (value if isinstance(value, list) else [value])
    )
