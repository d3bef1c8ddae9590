"""The only URL rules: how a link is resolved, and when two addresses are the same.

Addresses meet through *keys*. A key is an address without scheme, user, fragment or escapes:
`example.org/café.html?id=1`, or `/srv/mirror/café.html` for a file.
"""

import os
import re
import unicodedata
from functools import lru_cache
from itertools import zip_longest
from urllib.parse import quote, unquote

import ada_url

from crawler.base.limits import MAX_URL_LENGTH

MARKDOWN_NAME = re.compile(r"\.(?:md|markdown)$", re.IGNORECASE)

_FRONT_NOTES = ("readme", "index", "_index")
_WIKI_HREF = quote("[[")
_SCHEMES = ("http://", "https://", "file://")
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\]{2}")
_INDEX_FILE = re.compile(r"/(?i:(?:index|default)\.(?:html?|xhtml|shtml|php|aspx?))(?=\?|$)")
# As wget and HTTrack name a host's folder: the port follows ":", "+" or "_".
_HOST_FOLDER = re.compile(r"(localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+[^\W\d_][^\W_]+?)(?:[:+_](\d{2,5}))?")
# As wget saves it in a file's name: "a.css?v=1", "a.css@v=1" or "a.css@1.2", but not "a@2x.png".
_SAVED_QUERY = re.compile(r"(?:%3F|@(?=[^/]*=|(?![^/]*\.[A-Za-z])))[^/]*$")
# A folder, and a name that no rule for URLs changes.
_PLAIN_HREF = re.compile(r"((?:(?:https?://[\w.-]+)?/)?+(?:[\w.-]++/)*+)([\w-][\w.-]*+)", re.ASCII)
_SLASHES = re.compile(r"//+")
_ENDING = re.compile(r"\.(?i:x?html?|php|aspx?|pdf|txt|md|mht(?:ml)?|gz)\b")
_SPACE = re.compile(r"[\s\0]")
_WGET_NAME_BYTES = 236


def join(base: str, href: str) -> str | None:
    """The URL that a browser would open, without its fragment; None if it is not a page's."""
    try:
        url: str = ada_url.join_url(base, href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(_SCHEMES) else None


def normalise(url: str) -> str | None:
    """An absolute URL in the form that `join` gives."""
    return join("about:blank", url)


def is_absolute(href: str) -> bool:
    """Whether it has a scheme or a host of its own."""
    return bool(_ABSOLUTE.match(href))


def key(url: str) -> str:
    """The key of a normalised URL."""
    host, _, path = url.partition("://")[2].partition("/")
    if "%" in path:
        path = unquote(path, errors="backslashreplace").replace("\0", "%00").replace("\n", "%0A")
        path = unicodedata.normalize("NFC", path)  # macOS takes accented letters apart in file names
    return f"{host.rpartition('@')[2]}/{path}"


def escape_path(path: str) -> str:
    """A file's path as part of a URL."""
    return quote(os.fsencode(path), safe="/:@+,=&")


def without_saved_query(url: str) -> str:
    """A mirrored file's URL or escaped path, without the query that its name may end in."""
    return _SAVED_QUERY.sub("", url)


def url_keys(own: str) -> list[str]:
    """A key, and the others that a server would answer with the same page."""
    keys = [own]
    folder = _INDEX_FILE.sub("/", own)
    path, mark, query = folder.partition("?")
    if path.endswith("/"):
        keys += [folder, f"{path[:-1]}{mark}{query}", f"{path}index.html{mark}{query}"]
    elif "." not in path.rpartition("/")[2]:
        keys.append(f"{path}/{mark}{query}")
    return list(dict.fromkeys(keys))


def file_keys(own: str) -> list[str]:
    """A mirrored file's key, and those of the URLs that it may have been saved from."""
    folder, _, name = own.rpartition("/")
    names = [name]
    if name.endswith(".gz"):  # as a server stores a page that it sends compressed
        names.append(name := name[:-3])
    if name.endswith(".html"):  # added by `wget -E`, or left out by a static host
        names.append(name[:-5])
    elif ending := MARKDOWN_NAME.search(name):  # links may name the page that would be built from it
        stem = name[: ending.start()]
        names += [stem, f"{stem}.html", *["index.html"] * (stem.lower() in _FRONT_NOTES)]
    if "@" in name:  # "?" on Windows
        names += [form.replace("@", "?", 1) for form in names]
    if "%" in name:  # escapes that a file name needs, such as "/" in a query
        names += [unquote(form, errors="backslashreplace") for form in names]
    return list(dict.fromkeys(alias for form in names for alias in url_keys(f"{folder}/{form}")))


def wiki_name(path: str) -> str:
    """What `[[this]]` and the path of the note that it means have in common, as one step of a key."""
    steps = MARKDOWN_NAME.sub("", unicodedata.normalize("NFC", path).strip()).casefold().split("/")
    return f"[[{'|'.join('-'.join(step.split()) for step in steps if step.strip('.'))}]]"


def note_name(path: str) -> str:
    """What a Markdown file is called, unless its name only says that it stands for its folder."""
    stem = MARKDOWN_NAME.sub("", path.removesuffix(".gz").rpartition("/")[2])
    return "" if stem.lower() in _FRONT_NOTES else stem


def fallback_keys(target: str) -> list[str]:
    """Where else a link may lead when none of its own keys is known."""
    keys = []
    for missed in target.split("\n"):
        keys.append(missed[4:] if missed.startswith("www.") else f"www.{missed}")
        if "//" in missed:  # file servers take it for one slash
            keys.append(_SLASHES.sub("/", missed))
        folder, _, name = missed.rpartition("/")
        if len(whole := name.encode()) > _WGET_NAME_BYTES:  # it may cut a character in two
            keys.append(f"{folder}/{whole[:_WGET_NAME_BYTES].decode(errors='backslashreplace')}")
    return keys


def lies_under(key: str, prefixes: frozenset[str]) -> bool:
    """Whether the key is one of the prefixes, or in a folder that is."""
    while key:
        if key in prefixes or f"{key}/" in prefixes:
            return True
        key = key.rpartition("/")[0]
    return False


def is_index_file(path: str) -> bool:
    return "?" not in path and bool(_INDEX_FILE.search(f"/{path}"))


@lru_cache(maxsize=256)
def host_of_folder(name: str) -> str | None:
    """The host that a mirror's folder stands for, if its name looks like one."""
    match = _HOST_FOLDER.fullmatch(name)
    return match and (f"{match[1]}:{match[2]}" if match[2] else match[1])


def fragment_name(name: str) -> str:
    """An element's id, made safe to store between spaces."""
    if name.isprintable() and " " not in name:
        return name
    return _SPACE.sub(lambda space: quote(space[0]), name.replace(" ", "%20"))


def fragment_names(names: list[str]) -> str:
    """Many of those, between spaces. Looking at them all at once is much faster."""
    together = "".join(names)
    return " ".join(names if fragment_name(together) is together else map(fragment_name, names))


def address_words(page_id: str) -> str:
    """The part of a page's id that says something about it."""
    path = page_id.partition("://")[2] if page_id.startswith(_SCHEMES) else page_id
    path = _INDEX_FILE.sub("/", "/" + unquote(path))
    return " ".join(_ENDING.sub(" ", path.replace("\0", " ")).split())


class Place:
    """Where a page lives: all that is needed to turn its links into keys.

    A mirrored file has two addresses. Its `url` is the file's, against which the links that a
    mirroring tool rewrote are resolved. Its `web` address is where it is believed to come from,
    which gives meaning to the links that were left alone. `root` is its source folder's URL.
    """

    def __init__(self, url: str, web: str = "", root: str = "") -> None:
        self.url, self.web, self.root = url, web, root
        self._folders = (_folder(url), _folder(web))

    @property
    def host(self) -> str:
        return key(self.web or self.url).partition("/")[0]

    def keys(self) -> list[str]:
        if not self.root:
            return url_keys(key(self.url))
        forms = zip_longest(file_keys(key(self.url)), file_keys(key(self.web)) if self.web else [])
        keys = [form for pair in forms for form in pair if form]  # the surest of both come first
        return keys + self._wiki_keys() if MARKDOWN_NAME.search(self.url) else keys

    def _wiki_keys(self) -> list[str]:
        """A note goes by its name in its own folder, and in the whole source by any end of its path."""
        root = key(self.root)
        steps = key(self.url).removeprefix(root).split("/")
        names = [wiki_name("/".join(steps[-count:])) for count in range(1, len(steps) + 1)]
        return [key(self._folders[0]) + names[0], *(root + name for name in names)]

    def with_base(self, href: str) -> "Place":
        """The place from which links start on a page with `<base href>`."""
        if not self.root or is_absolute(href):
            base = join(self.web or self.url, href)
            return Place(base, base if self.root else "", self.root) if base else self
        url = join(self.root, f".{href}") if href.startswith("/") else join(self.url, href)
        return Place(url or self.url, self.web and (join(self.web, href) or self.web), self.root)

    def target(self, href: str) -> str:
        """The keys that a link without fragment may mean, or "" if it leads to no page."""
        if href and href[0] != "?":
            return _target(*self._folders, self.root, href)  # alike for a whole folder, so cached
        own = (without_saved_query(url) if href and self.root else url for url in (self.url, self.web))
        return _target(*own, self.root, href)


def _folder(url: str) -> str:
    path = url.partition("?")[0]
    return path[: path.rfind("/") + 1]


@lru_cache(maxsize=2**16)
def _target(url: str, web: str, root: str, href: str) -> str:
    if len(href) > MAX_URL_LENGTH:
        return ""
    if plain := _PLAIN_HREF.fullmatch(href):  # parsing is slow, and most links share a folder with another
        folders = _target(url, web, root, plain[1] or "./")
        return folders and folders.replace("\n", f"{plain[2]}\n") + plain[2]
    if not root or is_absolute(href):
        found = [join(web or (url if not root or href.startswith("file:") else "http://base/"), href)]
    elif href.startswith("/"):
        found = [web and join(web, href), join(root, f".{href}")]
    elif href.startswith(_WIKI_HREF):
        found = [join(url, href), join(root, href)]
    else:
        found = [join(url, href)]
        if href.startswith(("..", "?")):  # on the web, climbing stops at the top of the host
            found.append(web and join(web, href))
    addresses = [address for address in found if address]
    if root and "?" in href:  # static hosts ignore the query, and HTTrack keeps it on its links
        addresses += [address.partition("?")[0] for address in addresses]
    return "\n".join(map(key, addresses))
