"""The kinds of query, drawn from an index's own pages."""

import random
import re
from typing import NamedTuple

from benchmarks.queries import plain_text, random_queries
from indexer.read.index import Index


class Kind(NamedTuple):
    queries: list[str]
    call: str = (
        "search"  # or compare, suggest, show, or page: the search page with its filters and completions
    )
    options: tuple[tuple[str, str], ...] = ()  # as the API takes them


def kinds_of(index: Index, count: int) -> dict[str, Kind]:
    """About `count` queries of each kind for which the index has material."""
    chance = random.Random(1)
    drawn = [chance.randrange(index.size) for _ in range(5 * count)]
    texts = [plain_text(index, page)[1] for page in drawn]
    pages = [words for text in texts if len(words := re.findall("[a-z]+", text.lower())) > 30][:count]
    long = [max(chance.sample(words, 4), key=len) for words in pages]
    plain = random_queries(index, count)
    years = [date // 10000 for page in drawn if (date := int(index.pages.date[page]))]

    def with_filter(operator: str, values: list[object]) -> Kind:
        return Kind([f"{query} {operator}:{value}" for query, value in zip(plain, values, strict=False)])

    def found(pattern: str) -> Kind:
        return Kind([chance.choice(all) for text in texts if (all := re.findall(pattern, text))][:count])

    kinds = {
        "plain": Kind(plain),
        "`--all`": Kind(plain, options=(("all", "true"),)),
        "`--sort date`": Kind(plain, options=(("sort", "date"),)),
        "`after:`": with_filter("after", [*years]),
        "`lang:`": with_filter("lang", [index.pages.languages[index.pages.language[page]] for page in drawn]),
        "`in:`": with_filter("in", [index.source(page).name for page in drawn]),
        "`path:`": with_filter("path", [index.ids[page].partition("/")[0] for page in drawn]),
        "phrase": Kind([f'"{" ".join(words[(at := chance.randrange(28)) : at + 3])}"' for words in pages]),
        "`+a b -c`": Kind(["+{} {} -{}".format(*chance.sample(words, 3)) for words in pages]),
        "`abc*`": Kind([f"{word[:3]}*" for word in long]),
        "unfinished word": Kind([word[:-1] for word in long]),
        "typo": Kind([f"{word[:3]}q{word[3:]}" for word in long]),
        "symbol": found(r"[a-z]+ [-:<>&?=+|]{2}(?= )"),
        "Chinese": found("[\u4e00-\u9fff]{2,5}"),
        "30 words": Kind([" ".join(chance.sample(words, 30)) for words in pages]),
        "`--explain`": Kind(plain, options=(("explain", "true"),)),
        "`compare`": Kind(plain, "compare"),
        "completion": Kind([word[: chance.randint(1, 5)] for word in long], "suggest"),
        "`show`": Kind([index.ids[page] for page in drawn[:count]], "show"),
        "the search page": Kind(plain, "page"),
    }
    return {name: kind for name, kind in kinds.items() if len(kind.queries) > count // 10}
