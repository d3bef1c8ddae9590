"""Shows a stored page as Markdown: wrapped and through the pager at a terminal, and otherwise as it is."""

import os
import shutil
import sys
from dataclasses import asdict

from search.cli.terminal import columns, line_spans, plain, print_json, tell
from search.engine import Engine
from search.reading.excerpts import read
from search.reading.markdown import unwrapped

_NARROWEST = 20  # columns


def show_page(engine: Engine, reference: str, as_json: bool, one_line: bool = False) -> None:
    excerpt = read(engine, reference, _wrapped if sys.stdout.isatty() and not as_json else unwrapped)
    lines = ["\t".join(map(plain, line.split("\t"))) for line in excerpt.markdown.split("\n")[:-1]]
    if as_json:
        print_json(asdict(excerpt), one_line)
    elif not lines:
        tell(f"{excerpt.id} has no text in the index; open {excerpt.url}")
    elif sys.stdout.isatty() and len(lines) >= shutil.get_terminal_size().lines:
        import pydoc

        os.environ.setdefault("LESS", "FRX")  # as Git does: what was read stays on the screen
        pydoc.pager("\n".join(lines) + "\n")
    else:
        print("\n".join(lines))


def _wrapped(text: str, indent: int) -> list[str]:
    return [text[start:stop] for start, stop in line_spans(text, max(columns() - indent, _NARROWEST))] or [""]
