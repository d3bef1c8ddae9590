"""What `/api/page` tells of one page."""

from dataclasses import dataclass

from crawler.store.layout import read_sections
from indexer.read.index import Index
from search.links import NamedGraph, Neighbourhood, neighbourhood
from search.web.addresses import Addresses


@dataclass(frozen=True)
class Section:
    fragment: str
    heading: str
    blocks: list[str]


@dataclass(frozen=True)
class Profile(Neighbourhood):
    open: str  # the address that opens the page from a browser, as a hit's link does
    sections: list[Section]


def profile(index: Index, graph: NamedGraph, page: int, limit: int, addresses: Addresses) -> Profile:
    links = vars(neighbourhood(graph, page, limit))
    return Profile(
        **links, open=addresses.of_page(index, index.ids[page]), sections=stored_sections(index, page)
    )


def stored_sections(index: Index, page: int) -> list[Section]:
    """The first stands for the page itself, with its title as the heading."""
    return [
        Section(section.address if number else "", section.heading, section.blocks)
        for number, section in enumerate(read_sections(index.text(page)))
    ]
