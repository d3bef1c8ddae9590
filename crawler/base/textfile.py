"""Reads the small text files that users write: topics, judgements and edge lists."""

import re
from collections.abc import Iterator
from pathlib import Path

from crawler.base.decoding import decode
from crawler.base.errors import InlinkError

_EMPTY_OR_COMMENT = re.compile(r'[\s,;"]*$|\s*#|```|sep=.$')


def numbered_lines(path: Path, keep_tabs: bool = False) -> Iterator[tuple[int, str]]:
    """Each line that has content, stripped, with its number. Encoding and line ends make no difference.

    With `keep_tabs`, those at either end stay, for they mark empty cells.
    """
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InlinkError(f"cannot read {path}: {error.strerror}; check the path") from None
    if "\0" in text:
        raise InlinkError(f"{path} is not a text file; save it as plain text or CSV, in UTF-8")
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = line.strip(" " if keep_tabs else None).strip("\ufeff\x1a")
        if not _EMPTY_OR_COMMENT.match(line):
            yield number, line
