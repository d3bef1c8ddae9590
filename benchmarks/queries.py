"""The queries that speed is measured on, and the text that the peers are fed."""

import random
import re

from crawler.store.layout import read_sections
from indexer.read.index import Index


def plain_text(index: Index, page: int) -> tuple[str, str]:
    """A page's title, and its headings and body, as inlink extracted them."""
    lines = [
        line for section in read_sections(index.text(page)) for line in (section.heading, *section.blocks)
    ]
    return "".join(lines[:1]), "\n".join(lines[1:])


def random_queries(index: Index, count: int, seed: int = 0) -> list[str]:
    """Distinct queries of one to five words, each drawn from one page's text, common words included."""
    chance = random.Random(seed)
    queries: dict[str, None] = {}
    for _ in range(20 * count):
        words = re.findall(r"\w+", " ".join(plain_text(index, chance.randrange(index.size))))
        if words and len(queries) < count:
            queries[" ".join(chance.choices(words, k=chance.randint(1, 5))).lower()] = None
        elif words:
            break
    return list(queries)


def random_phrases(index: Index, count: int, seed: int = 0) -> list[str]:
    """Quoted phrases of two or three words, each from one line of a page."""
    chance = random.Random(seed)
    phrases: list[str] = []
    while len(phrases) < count:
        lines = plain_text(index, chance.randrange(index.size))[1].split("\n")
        words, size = re.findall(r"\w+", chance.choice(lines).lower()), chance.randint(2, 3)
        if len(words) >= size:
            start = chance.randrange(len(words) - size + 1)
            phrases.append(f'"{" ".join(words[start : start + size])}"')
    return phrases
