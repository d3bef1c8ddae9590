"""Tells a refresh from a mishap, such as an expired login, an unmounted disk or a maintenance page."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from crawler.base.arrays import digest
from crawler.store.layout import read_sections
from crawler.store.records import Kind
from crawler.store.shards import StoredRecord

_FEWEST_LOST = 10
_SAMPLE = 200  # changed pages
_CHARACTERS = 20_000  # of each
_WORD = re.compile(r"\w+")

Records = Mapping[str, StoredRecord]
_Phrases = set[tuple[str, ...]]


def describe_loss(pages: Records, now: Records) -> str:
    """What would become of these pages, if more than half of them, and at least ten, would be lost."""
    too_many = max(_FEWEST_LOST, len(pages) // 2 + 1)
    differing = [
        page_id for page_id, old in pages.items() if page_id not in now or not old.same_as(now[page_id])
    ]
    if len(differing) < too_many:
        return ""
    texts = {_text_digest(record) for record in now.values() if record.kind is Kind.PAGE}
    lost: Counter[str] = Counter()
    changed = []
    for page_id in differing:
        new = now.get(page_id)
        if new and new.kind in (Kind.PAGE, Kind.DOCUMENT):
            changed.append(page_id)
        elif _text_digest(pages[page_id]) not in texts and not (new and new.kind is Kind.UNREAD):
            lost[_fate(new)] += 1  # it has neither moved, nor is it waiting to be read
    if lost.total() < too_many <= lost.total() + len(changed):
        lost += _emptied_and_alike(changed, pages, now)
    if lost.total() < too_many:
        return ""
    fates = ", ".join(f"{count:,} would {fate}" for fate, count in lost.most_common(3))
    return f"of its {len(pages):,} pages, {fates}"


def _text_digest(record: StoredRecord) -> int:
    return int(record.shard["content"][record.row])


def _fate(record: StoredRecord | None) -> str:
    if record is None:
        return "vanish"
    if record.kind is Kind.NOINDEX:
        return "turn noindex"
    if record.kind is Kind.REDIRECT:
        return "turn into redirects"
    reason = record.shard.column("reason")[record.row]
    return f"be skipped ({reason})" if reason else "vanish"


def _emptied_and_alike(changed: list[str], before: Records, after: Records) -> Counter[str]:
    """Counts, by a sample, the pages that have lost their text, or all that set them apart."""
    sample = sorted(changed, key=digest)[:_SAMPLE]
    olds, news = ([_Wording(page_id, records[page_id]) for page_id in sample] for records in (before, after))
    was_common, is_common = _common(olds), _common(news)
    fates: Counter[str] = Counter()
    for old, new in zip(olds, news, strict=True):
        own = old.phrases - was_common
        if new.is_empty and not old.is_empty:
            fates["become empty"] += 1
        elif 2 * len(own & new.phrases) < len(own) and _is_near_copy(new.phrases, is_common, len(own)):
            fates["turn into near-copies of one another"] += 1
    return Counter({fate: round(count * len(changed) / len(sample)) for fate, count in fates.items()})


def _is_near_copy(phrases: _Phrases, common: _Phrases, had: int) -> bool:
    """A token or the time may still set it apart. New content in a large template is more than that."""
    own = len(phrases - common)
    return 2 * own < len(phrases) and own <= max(had // 2, 4)


class _Wording:
    """A page as its title and its pairs of words. A login form may repeat the address, which is left out."""

    def __init__(self, page_id: str, record: StoredRecord) -> None:
        sections = read_sections(record.shard.text_of(record.row, 0, _CHARACTERS))
        title, *lines = [line for each in sections for line in (each.heading, *each.blocks)] or [""]
        address = set(_WORD.findall(page_id.lower()))
        body = _WORD.findall(" ".join(lines).lower())
        words = [word for word in (*_WORD.findall(title.lower()), *body) if word not in address]
        self.phrases: _Phrases = {(title,), *pairwise(["", *words, ""])}
        self.is_empty = not body


def _common(pages: list[_Wording]) -> _Phrases:
    counts = Counter(phrase for page in pages for phrase in page.phrases)
    return {phrase for phrase, count in counts.items() if count >= max(3, len(pages) / 4)}
