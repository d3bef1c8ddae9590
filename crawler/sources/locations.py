"""From what a user types for a source to its location and its name."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import PurePath

from crawler import urls
from crawler.base.errors import InlinkError
from crawler.sources.walk import display_name

_NAME = re.compile(r"\w[\w.+-]{0,63}")
_EXTENSION = re.compile(r"(?<=.)\.[a-z]+(?:\.gz|\.zst)?$", re.IGNORECASE)


def is_url(location: str) -> bool:
    return bool(re.match(r"https?://", location, re.IGNORECASE))


def locate(source: str | os.PathLike[str]) -> str:
    """The one spelling under which an index records a source."""
    name = os.fspath(source)
    if not is_url(name):
        path = os.path.expanduser(name)
        real = os.path.realpath(path)
        return real if os.path.exists(real) or not os.path.exists(path) else path  # as /dev/stdin is
    url = urls.normalise(name)
    if not url:
        raise InlinkError(f"{name} is not a valid URL; write it as https://host/path/")
    if "@" in url.split("/")[2]:
        raise InlinkError("a URL with a password would be stored; send it with --header 'Authorization: ...'")
    return url


def base_address(base_url: str) -> str:
    url = urls.normalise(base_url) if is_url(base_url) else None
    if not url:
        raise InlinkError(f"--base-url {base_url} is not a web address; write it as https://host/path/")
    return url.partition("?")[0].removesuffix("/") + "/"


def default_names(locations: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """Name each source after its folder, file or host, with as much more as sets it apart."""
    names: list[str] = []
    for location in locations:
        rivals = {name for other in locations if other != location for name in _plain_names(other)}
        candidates = _plain_names(location)
        numbered = (f"{candidates[0]}-{number}" for number in count(2))
        free = _free([name for name in candidates if name not in rivals] or candidates, [*taken, *names])
        names.append(next(free, "") or next(_free(numbered, [*taken, *names])))
    return names


def check_name(name: str, taken: Collection[str]) -> None:
    if not _NAME.fullmatch(name):
        raise InlinkError(f"--name {name} cannot be used in `in:NAME`; use letters, digits and . + - _")
    if any(_clash(name, other) for other in taken):
        raise InlinkError(f"another source is called {name}; choose another --name, or remove that source")


def _plain_names(location: str) -> list[str]:
    if is_url(location):
        host, *steps = urls.key(location).partition("?")[0].rstrip("/").split("/")
        return ["-".join([host.removeprefix("www."), *steps[:depth]]) for depth in range(len(steps) + 1)]
    *above, own = PurePath(location).parts[1:] or ["root"]
    steps = [*above, _EXTENSION.sub("", own) if os.path.isfile(location) else own]
    return [display_name("/".join(steps[-depth:])) for depth in range(1, len(steps) + 1)]


def _free(names: Sequence[str] | Iterator[str], taken: Collection[str]) -> Iterator[str]:
    return (name for name in names if not any(_clash(name, other) for other in taken))


def _clash(one: str, other: str) -> bool:
    """Whether `in:` could not tell the two names apart, or ids that start with them could be equal."""
    one, other = f"{one.casefold()}/", f"{other.casefold()}/"
    return one.startswith(other) or other.startswith(one)
