"""What `/api/instant` gives a search box: only what it shows, with links that a browser can follow."""

from dataclasses import dataclass

from indexer.read.index import Index
from search.results import Results
from search.web.addresses import Addresses


@dataclass(frozen=True)
class InstantHit:
    title: str
    section: str
    snippet: str
    highlights: list[tuple[int, int]]
    open: str  # on the site itself if its address is known, or else a path on this server


@dataclass(frozen=True)
class Instant:
    query: str
    corrected: str | None
    total: int
    hits: list[InstantHit]
    all: str  # the path of the search page for this query


def instant(index: Index, results: Results, base_path: str) -> Instant:
    addresses, query = Addresses(base_path, prefers_site=True), results.query
    hits = [
        InstantHit(hit.title, hit.section, hit.snippet, hit.highlights, addresses.of_hit(index, hit, query))
        for hit in results.hits
    ]
    return Instant(query, results.corrected, results.total, hits, addresses.at("/", q=query))
