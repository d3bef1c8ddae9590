"""What a crawl learns about one address, whatever the source."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from crawler.base.version import EXTRACTOR_VERSION

ERROR_PAGE = "error page"  # a page with this reason is skipped unless something links to it
UNSELECTED = "read whole"  # the reason of a page in which `--content` selects nothing
NOINDEX, UNLINKED = "noindex", "not a page, and not linked"  # reasons why a record is not in the index
GONE = ("HTTP 404", "HTTP 410")  # a link to a record skipped for one of these reasons is broken

# A link's flags.
NOFOLLOW = 1
NAVIGATION = 2
TRANSLATION = 4  # its page says that the target is the same in another language
SAME_PAGE = 8  # it has no target, and is kept only because its page lacks the id that it names

NOWHERE = -1  # the offset of a link that stands in no line of its page's text, as in a menu


class Link(NamedTuple):
    target: str  # one or more keys (see `crawler.urls`), best guess first, parted by line ends
    label: str  # its text and fragment (see `crawler.store.layout`)
    flags: int
    offset: int = NOWHERE  # where it first stands, in the characters of its page's text


class Standing(IntEnum):
    """How much a margin looks like part of a template, from its own page alone."""

    EDGE = 0  # at either end of the content
    OUTSIDE = 1
    FURNITURE = 2  # outside `<main>`, or named as a sidebar or a footer is


class Margin(NamedTuple):
    """A block beside a page's content."""

    start: int  # in the characters of the page's text
    stop: int
    place: int  # the same for this block on other pages
    standing: int


class Kind(IntEnum):
    PAGE = 0  # HTML
    DOCUMENT = 1  # a PDF or plain text, indexed if a link leads to it
    UNREAD = 2  # the same, before anyone has looked inside
    FILE = 3  # anything else, found by its anchors alone
    REDIRECT = 4
    NOINDEX = 5  # not listed, though its links count
    SKIPPED = 6


@dataclass(slots=True)
class Record:
    id: str
    kind: Kind
    keys: list[str]  # the keys that lead here: its own first, then the forms that it may go by
    host: str = ""
    title: str = ""
    text: str = ""  # see `crawler.store.layout`
    fragments: str = ""  # a line for each section: a tab for each of its levels, and its element ids
    language: str = ""
    links: list[Link] = field(default_factory=list)
    pointer: str = ""  # the target of a redirect, or of a page's rel=canonical
    reason: str = ""  # why it was skipped
    location: str = ""  # the path below its source folder, percent-encoded; empty for a URL
    checksum: int = 0  # of what it was made from
    stamp: str = ""  # what tells its source that it is unchanged: file metadata, ETag, Last-Modified
    follow: str = ""  # the URLs that a live crawl goes on to, a line each
    heading: str = ""  # the one that names the page
    date: int = 0  # see `crawler.base.days`
    canonical: str = ""  # the URL that `pointer` was made from
    is_message: bool = False  # of a mailing list, say
    margins: list[Margin] = field(default_factory=list)
    extractor: int = EXTRACTOR_VERSION  # that made it
    key_digests: list[int] = field(default_factory=list)  # all that a shard keeps of `keys`


class Skip(NamedTuple):
    id: str
    reason: str
