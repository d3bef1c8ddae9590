"""Tables and paragraphs for the link commands, kept within the terminal's width."""

from collections.abc import Iterable, Sequence

from search.cli.terminal import columns, fit, plain, styled, table, width, wrapped

_LEAST_ROOM = 16


def page_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> str:
    """Numbers, and last a page's id, which loses its start if the line would be too long."""
    cells = [[str(cell) for cell in row] for row in rows]
    used = sum(max(map(width, column)) + 2 for column in list(zip(header, *cells, strict=True))[:-1])
    room = columns() - indent - used
    lines = table(header, [(*row[:-1], shortened(row[-1], room)) for row in cells])
    return "\n".join(" " * indent + line for line in lines.split("\n"))


def shortened(page_id: str, room: int) -> str:
    return fit(page_id, max(room, _LEAST_ROOM), keep_end=True).rstrip()


def heading(text: str) -> None:
    print("\n" + styled(plain(text), "bold"))


def say(text: str, indent: int = 0) -> None:
    print(wrapped(text, indent))


def score(value: float) -> str:
    """Six decimals, unless they would hide most of it."""
    return f"{value:.2e}" if 0 < value < 1e-5 else f"{value:.6f}"
