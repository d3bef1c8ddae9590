"""From a site and its link scores to the views of the index file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from crawler.base.arrayfile import StringTable
from crawler.base.arrays import Array, Numbering, return_freed_memory, starts_run
from crawler.base.workers import Workers
from crawler.site.lines import Lines, Role
from crawler.site.site import Site
from crawler.site.survey import Survey
from crawler.sources.info import SourceInfo
from crawler.store.layout import OPENING_LINES
from indexer.analysis.stems import NO_STEMMING
from indexer.format.columns import View
from indexer.format.links import Anchors, Edges, Ranks
from indexer.format.pages import Bodies, Families, Gaps, Leftovers, Pages
from indexer.write.anchors import voters
from indexer.write.contexts import placed_links
from indexer.write.plan import write_plan
from indexer.write.reuse import origins
from indexer.write.runs import Runs
from ranking.graph import Rows
from ranking.scores import LinkScores

_HUGE = 200_000  # pages


def index_views(
    scratch: Path,
    survey: Survey,
    anchors: Anchors,
    graph: Rows,
    scores: LinkScores,
    sources: list[SourceInfo],
    old: Path | None,
    workers: Workers,
) -> Iterator[View]:
    """Start the workers. The `old` index spares them the inversion of unchanged pages.

    The views need nothing that was given here, so all that can be freed before they are asked for.
    """
    site, languages = survey.site, Numbering()
    return_freed_memory()
    links = placed_links(site, survey.lines, scores.prior)
    codes = ["" if code == NO_STEMMING else code for code in survey.detector.languages()]
    page_language = languages(codes)
    inverted_from = origins(survey, anchors, links, codes)
    plan = write_plan(
        scratch,
        survey,
        (languages.strings, page_language),
        [inverted_from, anchors, voters(site, scores), links],
    )
    costs = site.catalog.text_sizes()[site.records] + np.diff(anchors.page_labels)
    return_freed_memory()
    # The workers start at once, unless the site is so large that they had better wait for its memory.
    runs = Runs(plan, costs, old, workers) if len(site) < _HUGE else None
    views = [
        _pages(survey, sources, languages.strings, page_language),
        _families(survey, codes),
        _gaps(survey.lines),
        _bodies(survey.lines),
        _leftovers(site),
        inverted_from,
        anchors,
        Edges(page_edges=graph.indptr, target=graph.indices, in_menu=graph.data < 1),
        Ranks(
            pagerank=scores.pagerank,
            trust=scores.trust,
            anchor_weight=scores.anchor_weight.astype(np.float32),
            prior=scores.prior.astype(np.float32),
            trusted=scores.trusted,
        ),
    ]

    def merged() -> Iterator[View]:
        return_freed_memory()
        yield from (runs or Runs(plan, costs, old, workers)).merged(links)

    return chain(iter(views), merged())  # a spent iterator lets go of its list


def _pages(survey: Survey, sources: list[SourceInfo], languages: list[str], language: Array) -> Pages:
    site = survey.site
    catalog, records = site.catalog, site.records
    locations = zip(catalog.strings("location", records), site.ids, strict=True)
    return Pages(
        ids=StringTable.of(site.ids),
        titles=StringTable.of(survey.titles),
        locations=StringTable.of("" if location == id else location for location, id in locations),
        kind=site.kinds,
        source=catalog.source[records],
        host=site.hosts[1],
        hosts=site.hosts[0],
        language=language,
        languages=languages,
        date=survey.dates,
        addresses=StringTable.of(survey.addresses([source.options.base_url for source in sources])),
        shard=catalog.shard[records],
        row=catalog.row[records],
        shards=[shard.path.name for shard in catalog.shards],
    )


def _families(survey: Survey, languages: list[str]) -> Families:
    found = survey.families(languages)
    return Families(
        family=found.family,
        relation=found.relation,
        precedence=found.precedence,
        translation=found.translation,
        labels=StringTable.of(found.labels),
        is_feed=survey.is_feed,
    )


def _gaps(lines: Lines) -> Gaps:
    is_gap = lines.role >= Role.TEMPLATE
    starts = np.flatnonzero(is_gap & starts_run(is_gap))
    lasts = np.flatnonzero(is_gap & ~np.append(is_gap[1:], False))
    return Gaps(
        page_gaps=starts.searchsorted(lines.page_lines),
        offset=lines.offsets_of(starts),
        stop=lines.offsets_of(lasts) + lines.length[lasts],
    )


def _bodies(lines: Lines) -> Bodies:
    """What is unseen, such as a description, starts no body. A page that is all template is all body."""
    starts, stops = lines.page_lines[:-1], lines.page_lines[1:]
    is_own = (lines.role != Role.ADDRESS) & (lines.role != Role.TEMPLATE)
    is_own[starts[:, None] + np.arange(OPENING_LINES)] = False
    number = np.arange(len(is_own), dtype=np.int32)
    first = np.minimum.reduceat(np.where(is_own & (lines.role != Role.UNSEEN), number, len(number)), starts)
    last = np.maximum.reduceat(number * is_own, starts)
    has_own = first < stops
    return Bodies(
        first_line=np.where(has_own, first - starts, 0), stop_line=np.where(has_own, last + 1, stops) - starts
    )


def _leftovers(site: Site) -> Leftovers:
    aliases, broken, skips = site.aliases(), site.broken_links(), site.skips()
    unfollowed = site.unfollowed_links()
    return Leftovers(
        alias_ids=[page_id for page_id, _ in aliases],
        alias_pages=np.array([page for _, page in aliases], np.int32),
        broken_sources=np.array([page for page, _, _ in broken], np.int32),
        broken_targets=[target for _, target, _ in broken],
        broken_labels=[label for _, _, label in broken],
        unfollowed_sources=np.array([page for page, _, _ in unfollowed], np.int32),
        unfollowed_targets=np.array([target for _, target, _ in unfollowed], np.int32),
        unfollowed_labels=[label for _, _, label in unfollowed],
        skipped_ids=[skip.id for skip in skips],
        skip_reasons=[skip.reason for skip in skips],
    )
