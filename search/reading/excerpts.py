"""What `inlink show` prints and an assistant reads."""

from dataclasses import dataclass

from search.engine import Engine
from search.reading.markdown import Wrap, markdown, unwrapped
from search.reading.pages import locate, sections_of


@dataclass(frozen=True)
class Excerpt:
    id: str
    fragment: str  # of the section that was asked for; empty for the whole page
    url: str
    title: str
    source: str
    markdown: str  # empty for a file that is known by its anchors alone


def read(engine: Engine, reference: str, wrap: Wrap = unwrapped) -> Excerpt:
    """The page or section that `ID[#FRAGMENT]` names."""
    index = engine.index
    page, fragment = locate(index, reference)
    url = f"{index.url(page)}#{fragment}" if fragment else index.url(page)
    text = markdown(sections_of(index, page, fragment), wrap)
    return Excerpt(index.ids[page], fragment, url, index.title(page), index.source(page).name, text)
