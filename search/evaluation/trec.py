"""Topics, relevance judgements and runs in TREC's formats."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from crawler.base.errors import InlinkError
from crawler.base.textfile import numbered_lines
from search.results import Hit

_ID_HEADER = re.compile(r"(?:(?:query|topic|q)[ _-]?)?(?:id|no|num|number)|topic", re.IGNORECASE)
_QUERY_HEADER = re.compile(r"query|text|title|topic|question|query[ _-]?text", re.IGNORECASE)
_TOPIC = re.compile(r'"?([^\s,;"]+)"?(?:\s*([\t,;])|\s)(.*)')


def trec_id(page_id: str) -> str:
    """A page's id as TREC files have it: with white space and control characters percent-encoded."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]", lambda space: quote(space[0]), page_id)


def possible_page_ids(written: str) -> list[str]:
    spaced = re.sub(
        r"(?:%[0-9A-Fa-f]{2})+", lambda run: text if (text := unquote(run[0])).isspace() else run[0], written
    )
    return [written, spaced, unquote(written)]


def read_topics(path: Path) -> dict[str, str]:
    """Lines of `id<TAB>query`. A spreadsheet's commas or semicolons, or a space, will do for the tab."""
    lines = list(numbered_lines(path))
    tabbed = any("\t" in line for _, line in lines)
    topics: dict[str, str] = {}
    for number, line in lines:
        match = _TOPIC.fullmatch(line)
        if tabbed and "\t" in line:
            name, _, query = line.partition("\t")
            name, query = name.strip(' "'), query.strip()
        elif match and not tabbed and (match[2] or _is_id(match[1])):
            name, query = match[1], match[3].strip()
            if match[2]:
                cells = next(csv.reader([query], delimiter=match[2]), [])
                query = match[2].join(cells).rstrip(match[2])
        else:
            raise InlinkError(f"{path}, line {number}: expected an id, a tab and a query")
        # Quotes are a phrase's, unless a spreadsheet doubled them or put them round every cell.
        if tabbed and query.startswith('"') and ('""' in query or line.startswith('"')):
            query = " ".join(next(csv.reader([query], delimiter="\t")))
        if not topics and _ID_HEADER.fullmatch(name) and _QUERY_HEADER.fullmatch(query):
            continue
        if not query or len(name.split()) != 1:
            raise InlinkError(f"{path}, line {number}: expected an id without spaces, a tab and a query")
        if topics.setdefault(name, query) != query:
            raise InlinkError(
                f"{path}, line {number}: topic {name} is there twice; give each query its own id"
            )
    if not topics:
        raise InlinkError(f"{path} has no topics; write one on each line, as an id, a tab and a query")
    return topics


def _is_id(word: str) -> bool:
    """With only a space after it, a first word must look like an id, or a bare query would lose it."""
    return any(map(str.isdigit, word)) or bool(_ID_HEADER.fullmatch(word))


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    """Lines of `topic 0 page grade`; the 0 may be left out. Returns grades by topic and page."""
    judged: dict[str, dict[str, int]] = {}
    for place, (number, line) in enumerate(numbered_lines(path)):
        cells = _cells(line)
        if len(cells) in (3, 4) and re.fullmatch(r"[+-]?\d{1,9}(?:[.,]0*)?", cells[-1]):
            page, grade = trec_id(cells[-2]), int(re.split("[.,]", cells[-1])[0])
            if judged.setdefault(cells[0], {}).setdefault(page, grade) != grade:
                raise InlinkError(
                    f"{path}, line {number}: {page} has two grades for topic {cells[0]}; keep one"
                )
        elif place or len(cells) not in (3, 4) or any(map(str.isdigit, cells)):  # else it is a header
            raise InlinkError(
                f"{path}, line {number}: expected a topic, 0, a page id and a whole-number grade"
            )
    if not judged:
        raise InlinkError(f"{path} has no judgements; write one on each line, as in `1 0 page.html 1`")
    return judged


def _cells(line: str) -> list[str]:
    separator = re.match(r"[^\s,;]*(?: *([\t,;]))?", line)
    if separator and separator[1]:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator[1], skipinitialspace=True))
        ]
        if len(list(filter(None, cells))) >= 3:
            return list(filter(None, cells))
    return line.split()


def run_lines(topic: str, hits: list[Hit], tag: str) -> Iterator[str]:
    """Evaluation tools sort by score, in single precision, so ties are eased apart to keep their order."""
    ceiling = np.float32(np.inf)
    for hit in hits:
        score = min(np.float32(hit.score), ceiling)
        ceiling = np.nextafter(score, np.float32(-np.inf))
        yield f"{topic} Q0 {trec_id(hit.id)} {hit.rank} {score:.9g} {tag}"
