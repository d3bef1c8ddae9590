"""What `/api/page` tells of one page."""

from dataclasses import dataclass

from indexer.read.index import Index
from search.links import NamedGraph, Neighbourhood, neighbourhood
from search.reading.markdown import markdown
from search.reading.pages import sections_of
from search.web.addresses import Addresses


@dataclass(frozen=True)
class Section:
    fragment: str
    heading: str
    blocks: list[str]


@dataclass(frozen=True)
class Profile(Neighbourhood):
    open: str  # the address that opens the page from a browser, as a hit's link does
    sections: list[Section]  # of a whole page, the first stands for the page itself, with its title
    markdown: str  # the same, with its code, lists and tables


def profile(
    index: Index, graph: NamedGraph, page: int, fragment: str, limit: int, addresses: Addresses
) -> Profile:
    """With a fragment, the text is only that section and those below it."""
    sections = sections_of(index, page, fragment)
    return Profile(
        **vars(neighbourhood(graph, page, limit)),
        open=addresses.of_page(index, index.ids[page]),
        sections=[
            Section(each.fragment, each.heading, [line.text.strip("\n") for line in each.lines])
            for each in sections
        ],
        markdown=markdown(sections),
    )
