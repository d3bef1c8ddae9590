"""What a crawl learns about one address, whatever the source."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from crawler.base.version import EXTRACTOR_VERSION

SECTION = "\x1e"
LINK_LINE = "\t"
FRAGMENT = "\x1f"  # parts a link's text from its fragment, in a label

GONE = ("HTTP 404", "HTTP 410")  # a link to a record skipped for one of these reasons is broken

# A link's flags.
NOFOLLOW = 1
NAVIGATION = 2


class Link(NamedTuple):
    target: str  # one or more keys (see `crawler.urls`), best guess first, parted by line ends
    label: str  # its text and fragment (see `crawler.store.layout`)
    flags: int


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
    fragments: str = ""  # a line for each section, with the element ids that lie in it
    language: str = ""
    links: list[Link] = field(default_factory=list)
    pointer: str = ""  # the target of a redirect, or of a page's rel=canonical
    reason: str = ""  # why it was skipped
    location: str = ""  # the path below its source folder, percent-encoded; empty for a URL
    checksum: int = 0  # of what it was made from
    stamp: str = ""  # what tells its source that it is unchanged: file metadata, ETag, Last-Modified
    follow: str = ""  # the URLs that a live crawl goes on to, a line each
    extractor: int = EXTRACTOR_VERSION  # that made it
    key_digests: list[int] = field(default_factory=list)  # all that a shard keeps of `keys`


class Skip(NamedTuple):
    id: str
    reason: str
