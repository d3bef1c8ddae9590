"""Reads, in a page's address, which edition of it this is: its version, language, number and format."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawler.base.kinship import LANGUAGE_NAMES

CURRENT = ("stable", "current", "latest")  # where a site has two of these, the later is less finished
UNFINISHED = ("beta", "next", "dev", "devel", "development", "nightly", "unstable", "master", "main", "trunk")

_LOCALE = rf"(?P<locale>(?:{'|'.join(LANGUAGE_NAMES)})(?:[-_](?:[A-Za-z]{{2}}|[Hh]an[st]))?)"
_LOCALE_FOLDER = re.compile(rf"(?<![^/]){_LOCALE}(?:/|\.(?=[^/.]+\.[^/]+/))")  # or the start of a host's name
_LOCALE_FILE = re.compile(
    rf"[._-](?:{_LOCALE}(?=\.x?html?$)|(?<=html\.){_LOCALE.replace('locale', 'suffix')}$)"
)
_LOCALE_QUERY = re.compile(rf"[?&@](?:lang|language|hl|locale)={_LOCALE}\b")
_VERSION_FOLDER = re.compile(
    rf"(?<![^/])(?:(?P<name>[A-Za-z][\w.]*?[-_])?(?P<number>v?\d{{1,4}}(?:[._](?:\d{{1,4}}|x)){{1,2}}(?:-?[a-z]+\.?\d*)?)"
    rf"|(?P<word>v\d{{1,3}}|{'|'.join(CURRENT + UNFINISHED)}))/"
)
_BARE_NUMBER = re.compile(r"(?<![^/])(?<!\d/)(?P<word>[1-9]\d?)/")
_PAGE_NUMBER = re.compile(
    r"(?<![^/])page[/-]?(\d{1,5})/|[?&@](?:paged?|pg)=(\d{1,5})\b|[-_]page-?(\d{1,5})(?=\.html?$)"
)
_NOTES_FOLDER = re.compile(r"(?:release|change|news|notes|whats-?new|announce)[^/]*/$", re.IGNORECASE)
_FORMAT = re.compile(r"(?:(?<![^/])index)?\.(?:x?html?|(md|markdown|txt|pdf|mhtml?))(?:\.gz)?$")


class Edition(NamedTuple):
    version: str
    locale: str  # such as "pt-BR"
    page: int  # 0 if it has no number
    form: str  # the ending of its file's name, such as "md", unless it is HTML
    folder: str  # that holds the whole version or translation; empty if the address shows none

    @property
    def language(self) -> str:
        return self.locale[:2]

    @property
    def is_sure_version(self) -> bool:
        """A bare number may as well be a chapter's or a month's."""
        return bool(self.version) and not self.version.isdigit()


_edition = lru_cache(maxsize=4096)(Edition)  # most pages of a site can share one


def edition_of(page_id: str) -> Edition:
    return work_and_edition(page_id)[1]


def work_and_edition(page_id: str) -> tuple[str, Edition]:
    """The *work* is the address without what its edition says: equal for the editions of one page."""
    page = 0
    if ("page" in page_id or "pg=" in page_id) and (number := _PAGE_NUMBER.search(page_id)):
        page, page_id = int(number[1] or number[2] or number[3]), _without(page_id, number)
    cut = page_id.partition("?")[0].rfind("/") + 1
    name = page_id[cut:]
    work, version, locale, folder = _read_folder(page_id[:cut])
    if not locale and (found := _LOCALE_FILE.search(name) or _LOCALE_QUERY.search(name)):
        locale, name = found["locale"] or found["suffix"], _without(name, found)
    form = _FORMAT.search(name)
    work += name[: form.start()] if form else name
    return work.rstrip("/"), _edition(version, locale, page, (form and form[1]) or "", folder)


@lru_cache(maxsize=4096)
def _read_folder(path: str) -> tuple[str, str, str, str]:
    work, version, locale, end = path, "", "", 0
    found = _VERSION_FOLDER.search(path) or _BARE_NUMBER.search(path)
    # Each folder of `releases/` is about one release, rather than an edition of the same page.
    if found and not _NOTES_FOLDER.search(path[: found.start()]):
        version, end = found["word"] or found["number"], found.end()
        work = path[: found.start()] + (found.groupdict().get("name") or "") + path[found.end() :]
    if (found := _LOCALE_FOLDER.search(path)) and (same := _LOCALE_FOLDER.search(work)):
        locale, end, work = found["locale"], max(end, found.end()), _without(work, same)
    return work, version, locale, path[:end]


def _without(text: str, found: re.Match[str]) -> str:
    return text[: found.start()] + text[found.end() :]


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))[:3]


def is_unfinished(version: str) -> bool:
    return version in UNFINISHED or bool(re.search(r"\d-?(?:a|b|rc|alpha|beta|dev|pre)", version))
