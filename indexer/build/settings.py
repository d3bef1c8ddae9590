"""From the options that a user gives to those that an index remembers."""

import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from crawler.base.errors import InlinkError
from crawler.extract.selection import check_selector
from crawler.sources.info import SourceInfo
from crawler.sources.kinds import reader_of
from crawler.sources.locations import base_address, is_url
from crawler.sources.responses import glob_path
from crawler.sources.source import CrawlOptions, matches
from crawler.sources.walk import display_name
from crawler.store.reading import Reading, is_path
from indexer.analysis.stems import language_code
from indexer.format.manifest import Settings
from ranking.teleport import check_teleport

Given = Mapping[str, Any]  # checked, by the names of the fields of `CrawlOptions` and `Settings`

_OF_A_SOURCE, _OF_THE_INDEX = asdict(CrawlOptions()), asdict(Settings())
DEFAULTS = _OF_A_SOURCE | _OF_THE_INDEX
_FOR_LIVE_SITES = ("max_pages", "max_depth", "delay", "header")
_FOR_SOME_KINDS = ("base_url", *_FOR_LIVE_SITES)
_GLOBS = ("include", "exclude")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked(options: Mapping[str, Any]) -> Given:
    """The options that are not None, in their stored form. "" stands for an option's default."""
    if unknown := options.keys() - DEFAULTS.keys():
        raise TypeError(f"unknown build option: {', '.join(sorted(unknown))}")
    given = {name: _stored(name, value) for name, value in options.items() if value is not None}
    for name, least in ("max_pages", 1), ("max_depth", 0), ("delay", 0):
        if given.get(name) is not None and not given[name] >= least:
            raise InlinkError(f"{flag(name)} must be {least} or more")
    for name in "content", "ignore":
        for selector in given.get(name, []):
            check_selector(flag(name), selector)
    if "teleport" in given:
        check_teleport(given["teleport"])
    if given.get("language"):
        given["language"] = language_code(given["language"])
    if given.get("base_url"):
        given["base_url"] = base_address(given["base_url"])
    return given


def _stored(name: str, value: Any) -> Any:
    if isinstance(DEFAULTS[name], list):
        values = [value] if isinstance(value, str | os.PathLike) else value
        return [os.fspath(each) for each in values if each]
    return DEFAULTS[name] if value == "" else value


def changed_settings(settings: Settings, given: Given) -> Settings:
    return replace(settings, **{name: given[name] for name in given.keys() & _OF_THE_INDEX})


def changed_sources(sources: Sequence[SourceInfo], given: Given) -> list[SourceInfo]:
    """Each source with those of the options that apply to its kind."""
    if given.get("base_url") and sum(takes(source, "base_url") for source in sources) != 1:
        raise InlinkError(
            "--base-url says where one folder lives on the web; give exactly one folder, as `inlink add` does"
        )
    changed = [replace(source, options=_changed_options(source, given)) for source in sources]
    for name in filter(given.get, _GLOBS):
        _check_own_globs_stay(name, sources, changed)
    return changed


def takes(source: SourceInfo, option: str) -> bool:
    return option not in _FOR_SOME_KINDS or option in reader_of(source.kind).own_options


def _changed_options(source: SourceInfo, given: Given) -> CrawlOptions:
    changes = {name: given[name] for name in given.keys() & _OF_A_SOURCE if takes(source, name)}
    for name in changes.keys() & _GLOBS:
        changes[name] = [each for typed in changes[name] for each in _globs(typed, source.location)]
    return replace(source.options, **changes)


def _check_own_globs_stay(name: str, before: Sequence[SourceInfo], after: Sequence[SourceInfo]) -> None:
    """Globs that are given to all sources must not undo, unseen, what one of them was told."""
    for old, new in zip(before, after, strict=True):
        for lost in set(getattr(old.options, name)) - set(getattr(new.options, name)):
            if not all(lost in getattr(other.options, name) for other in before):
                raise InlinkError(
                    f"this would drop {flag(name)} {lost} from {old.name}; "
                    f"change one source with `inlink add SOURCE {flag(name)} GLOB`"
                )


def _globs(typed: str, location: str) -> list[str]:
    """What a pattern means within a source. It may be a URL, or a path as a shell completes it."""
    if is_url(typed):
        return ["/" + glob_path(typed.rstrip("/"))]
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(typed)))
    path = os.path.join(os.path.realpath(folder), name)
    if not path.startswith(os.path.join(location, "")):
        return [typed]
    inside = display_name(path.removeprefix(location).replace(os.sep, "/"))
    if matches(inside, [typed]):
        return [typed]
    anchored = glob.escape(inside) if os.path.lexists(path) else inside
    is_both = not os.path.isabs(typed) and os.path.lexists(os.path.join(location, typed))
    return [anchored, typed] if is_both and ".." not in typed else [anchored]


def path_of(page_id: str) -> str:
    """What the globs see of a source's own id."""
    return page_id if is_path(page_id) else glob_path(page_id)


def idle_options(given: Given, has_headers: bool, crawls: Sequence[tuple[SourceInfo, Reading]]) -> list[str]:
    """A warning for each option that had no effect on these sources."""
    named = [name for name, value in given.items() if value is not None] + ["header"] * has_headers
    warnings = [
        f"{flag(name)} is for live sites, and had no effect"
        for name in named
        if name in _FOR_LIVE_SITES and not any(takes(source, name) for source, _ in crawls)
    ]
    return warnings + [
        f"{flag(name)} {typed} matches nothing; write it as a path within the source"
        for name in _GLOBS
        for typed in given.get(name, [])
        if not any(_matches_any(_globs(typed, source.location), reading) for source, reading in crawls)
    ]


def _matches_any(globs: list[str], reading: Reading) -> bool:
    ids = [*(skip.id for skip in reading.skips), *reading.records]
    return any(matches(path_of(page_id), globs) for page_id in ids)
