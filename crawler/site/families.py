"""Gathers the pages that are one answer: versions, translations, copies, numbered pages and threads."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from crawler.base.arrays import Array, Numbering, digests, find
from crawler.base.days import iso_date, month_number
from crawler.base.kinship import LANGUAGE_NAMES, Relation
from crawler.editions import CURRENT, Edition, edition_of, is_unfinished, version_numbers
from crawler.site.lines import Lines, Role
from crawler.site.site import Site
from crawler.site.ties import equal_pairs, tied_sets
from crawler.store.records import TRANSLATION

_ALIKE = 0.5  # of the longer page's text
_SURE_LOCALES = 3
_MIN_REPRINT = 200  # characters
_THREAD_MONTHS = 2  # of silence, after which the same subject starts a new thread
_SUBJECT_PREFIXES = re.compile(
    r"(?:\s*(?:\[[^\]\d]*\]|(?:re|aw|sv|fwd?|wg)\s*(?:\[\d+\])?:))*\s*", re.IGNORECASE
)
_ARCHIVE = re.compile(r"(?:.*?://[^/]*/)?(?:[^/\d][^/]*/)*")  # the folders above the first numbered one
_PAGE_WORDS = re.compile(r"\bpage\b|[\W\d]+", re.IGNORECASE)

Tie = tuple[int, int]


@dataclass
class Families:
    """Columns by page."""

    family: Array  # from 1; 0 for a page that stands alone
    relation: Array
    precedence: Array  # among the family's pages of one language; 0 is the current one
    translation: Array  # 0 for a page in its source's own language, and else a number for its language
    labels: list[str]


@dataclass
class Kinship:
    """All that is known of the pages, by which to judge whether two are one answer."""

    site: Site
    lines: Lines
    work: Array  # equal for the editions of one page
    editions: list[Edition]
    titles: list[str]
    languages: list[str]
    main_languages: list[str]  # of each page's source
    dates: Array
    is_message: Array

    def families(self) -> Families:
        size = len(self.site)
        by_work = defaultdict(list)
        shared = np.flatnonzero(np.bincount(self.work)[self.work] > 1)
        for page, work in zip(shared.tolist(), self.work[shared].tolist(), strict=True):
            by_work[work].append(page)
        threads = list(self._threads())
        ties = [
            *self._editions(list(by_work.values())),
            *self._declared_translations(),
            *self._copies(),
            *self._reprints(),
            *threads,
        ]
        family, relations, precedence, translation = np.zeros((4, size), np.int32)
        families = Families(family, relations, precedence, translation, [""] * size)
        in_thread = {page for tie in threads for page in tie}
        other_versions = self._versions_by_alias() if ties else {}
        translations = Numbering()
        translations([""])
        for number, pages in enumerate(tied_sets(ties), 1):
            families.family[pages] = number
            relation = self._relation(pages, in_thread)
            families.relation[pages] = relation
            for page, label in zip(pages, self._labels(pages, relation), strict=True):
                families.labels[page] = label
            if relation is Relation.COPY:  # no page can put itself first, though it can step back
                families.precedence[pages] = self._steps_back(pages)
            elif relation is not Relation.THREAD:  # there the best match leads
                families.precedence[self._in_order(pages, other_versions)] = np.arange(len(pages))
                families.translation[pages] = translations(list(map(self._foreign_language, pages)))
        return families

    def _editions(self, works: list[list[int]]) -> Iterator[Tie]:
        """Pages whose addresses differ only in their edition, if the rest of the evidence agrees."""
        editions = self.editions
        shared = Counter(editions[page].folder for pages in works for page in pages)
        # `it/` is a translation only if some page in it is Italian, or if it has enough company.
        spoken = {
            (edition.folder, edition.locale)
            for edition, language in set(zip(editions, self.languages, strict=True))
            if edition.language == language or {edition.language, language} <= {"no", "nb", "nn"}
        }
        for pages in works:
            is_polyglot = len({editions[page].locale for page in pages} - {""}) >= _SURE_LOCALES
            translated = [
                page
                for page in pages
                if (editions[page].folder, editions[page].locale) in spoken
                or (is_polyglot and editions[page].locale)
            ]
            ordered = sorted(
                pages, key=lambda page: (editions[page].locale, version_numbers(editions[page].version))
            )
            latest = {editions[page].locale: page for page in ordered}
            for one, other in pairwise(ordered):
                if editions[one].locale == editions[other].locale:
                    is_tree = min(shared[editions[one].folder], shared[editions[other].folder]) > 1
                    if self._is_same_page(one, other, is_tree):
                        yield one, other
            original = latest.get("", translated[0] if translated else ordered[0])
            for page in latest.values():
                is_translation = page in translated and (
                    original in translated or self.languages[page] != self.languages[original]
                )
                if page != original and (is_translation or self._are_alike(page, original)):
                    yield page, original

    def _is_same_page(self, one: int, other: int, is_tree: bool) -> bool:
        """`is_tree` says that their folders have other pages in common, as two versions of a manual do."""
        first, second = self.editions[one], self.editions[other]
        if (first.version, first.page) == (second.version, second.page):
            return first.form != second.form and (
                self.titles[one] == self.titles[other] or self._are_alike(one, other)
            )
        if first.version == second.version:
            names = {_PAGE_WORDS.sub("", self.titles[page]) for page in (one, other)}
            return len(names) == 1
        same_title = self.titles[one] == self.titles[other]
        if is_tree and (first.is_sure_version or second.is_sure_version):
            return same_title or self._are_alike(one, other)
        return same_title and self._are_alike(one, other)

    def _declared_translations(self) -> list[Tie]:
        """Each of the two must name the other, or any page could join a better one's family."""
        links = self.site.links
        declared = np.flatnonzero((links.flags & TRANSLATION > 0) & (links.source < len(self.site)))
        source, target = links.source[declared].astype(np.int64), links.target[declared].astype(np.int64)
        mutual = (source < target) & (find(np.sort(target << 32 | source), source << 32 | target) >= 0)
        return list(zip(source[mutual].tolist(), target[mutual].tolist(), strict=True))

    def _copies(self) -> Iterator[Tie]:
        """A page must be like its canonical one: some templates name the front page everywhere."""
        canonical = self.site.canonical
        for page in np.flatnonzero(
            (canonical < len(self.site)) & (canonical != np.arange(len(canonical)))
        ).tolist():
            if self._are_alike(page, int(canonical[page])):
                yield page, int(canonical[page])

    def _reprints(self) -> list[Tie]:
        """Pages with one title and the very same prose, such as a page and its form for printing."""
        lines = self.lines
        is_prose = lines.role == Role.PROSE
        pages = np.flatnonzero(lines.per_page(lines.length * is_prose) >= _MIN_REPRINT)
        own = lines.per_page(lines.whole.view(np.int32) * is_prose)
        first, second = equal_pairs(pages, own[pages], digests(self.titles)[pages])
        return list(zip(first.tolist(), second.tolist(), strict=True))

    def _threads(self) -> Iterator[Tie]:
        if not self.is_message.any():
            return
        by_subject = defaultdict(list)
        for page, (page_id, title) in enumerate(zip(self.site.ids, self.titles, strict=True)):
            subject = title[_matched(_SUBJECT_PREFIXES, title) :].casefold()
            if subject and subject.strip("()") != "no subject":
                by_subject[page_id[: _matched(_ARCHIVE, page_id)], subject].append(page)
        dates = self.dates.tolist()
        for pages in by_subject.values():
            if len(pages) > 1 and self.is_message[pages].any():
                for one, other in pairwise(sorted(pages, key=dates.__getitem__)):
                    if (
                        not dates[one]
                        or month_number(dates[other]) - month_number(dates[one]) <= _THREAD_MONTHS
                    ):
                        yield one, other

    def _are_alike(self, one: int, other: int) -> bool:
        first, second = self._text_of(one), self._text_of(other)
        common = sum(first[line] for line in first.keys() & second.keys())
        return common >= _ALIKE * max(sum(first.values()), sum(second.values()), 1)

    def _text_of(self, page: int) -> dict[int, int]:
        """The length of each line of its own, by how the line starts."""
        lines = self.lines
        own = slice(lines.page_lines[page] + 2, lines.page_lines[page + 1])
        shown = (
            (lines.role[own] == Role.PROSE)
            | (lines.role[own] == Role.LINK)
            | (lines.role[own] == Role.REPEAT)
        )
        return dict(zip(lines.opening[own][shown].tolist(), lines.length[own][shown].tolist(), strict=True))

    def _versions_by_alias(self) -> dict[int, set[str]]:
        """What else each page's version is called: `latest` is often a symlink or a redirect."""
        versions = defaultdict(set)
        for page_id, page in self.site.aliases():
            versions[page].add(edition_of(page_id).version)
        return versions

    def _in_order(self, pages: list[int], other_versions: dict[int, set[str]]) -> list[int]:
        canonical = self.site.canonical
        named = {int(canonical[page]) for page in pages if canonical[page] != page}

        def lateness(page: int) -> tuple[object, ...]:
            edition = self.editions[page]
            names = {edition.version, *other_versions.get(page, ())}
            return (
                min((CURRENT.index(name) for name in names if name in CURRENT), default=len(CURRENT)),
                page not in named,
                any(map(is_unfinished, names)),
                bool(edition.version),
                [-number for number in (*version_numbers(edition.version), 0, 0, 0)[:3]],
                edition.page,
                edition.locale,
                edition.form,
            )

        return sorted(pages, key=lateness)

    def _steps_back(self, copies: list[int]) -> list[int]:
        """For naming another of them as canonical, and for not being HTML."""
        canonical, others = self.site.canonical, set(copies)
        return [
            2 * (canonical[page] != page and canonical[page] in others) + bool(self.editions[page].form)
            for page in copies
        ]

    def _language(self, page: int) -> str:
        """The one that it is meant for, even if it has not been translated yet."""
        return self.editions[page].language or self.languages[page]

    def _foreign_language(self, page: int) -> str:
        return "" if self._language(page) == self.main_languages[page] else self._language(page)

    def _relation(self, pages: list[int], in_thread: set[int]) -> Relation:
        if in_thread.intersection(pages):
            return Relation.THREAD
        for relation, differences in (
            (
                Relation.VERSION,
                {self.editions[page].version for page in pages if not self.editions[page].version.isdigit()},
            ),
            (Relation.TRANSLATION, {self._locale(page) for page in pages if not self.editions[page].form}),
            (Relation.PAGE, {self.editions[page].page for page in pages}),
        ):
            if len(differences) > 1:
                return relation
        return (
            Relation.VERSION
            if len({self.editions[page].version for page in pages} - {""}) > 1
            else Relation.COPY
        )

    def _locale(self, page: int) -> str:
        return self.editions[page].locale or self.languages[page]

    def _labels(self, pages: list[int], relation: Relation) -> list[str]:
        """What tells each page from the others."""
        if relation is Relation.THREAD:
            return [iso_date(int(self.dates[page])) or self.site.ids[page] for page in pages]
        if relation is Relation.COPY:
            return [self.site.ids[page] for page in pages]
        locales = set(map(self._locale, pages))
        regions = Counter(locale[:2] for locale in locales)
        labels = []
        for page in pages:
            edition, locale = self.editions[page], self._locale(page)
            words = [edition.version or "current"] * (relation is Relation.VERSION)
            if len(locales) > 1:
                words.append(LANGUAGE_NAMES.get(self._language(page), locale))
                words += [f"({locale[3:]})"] * (regions[locale[:2]] > 1 and len(locale) > 3)
            if edition.page or relation is Relation.PAGE:
                words.append(f"page {edition.page or 1}")
            labels.append(" ".join(words))
        return labels


def _matched(pattern: re.Pattern[str], text: str) -> int:
    return match.end() if (match := pattern.match(text)) else 0
