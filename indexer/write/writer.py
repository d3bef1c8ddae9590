"""From a site and its link scores to the index file."""

from pathlib import Path

import numpy as np

from crawler.base.arrayfile import string_list, string_table, write_arrays
from crawler.base.arrays import Array, Numbering, even_batches, narrow
from crawler.base.workers import Workers
from crawler.site.site import Site
from indexer.analysis.words import stemming_language
from indexer.write.invert import Inversion, invert
from indexer.write.merge import merge
from indexer.write.plan import write_plan
from ranking.graph import Graph
from ranking.scores import LinkScores

_RUN_CHARACTERS = (2**18, 10 * 2**20)  # at least, and at most
_COST_OF_A_PAGE = 200  # in characters


def write_index(
    folder: Path,
    site: Site,
    anchors: dict[str, Array],
    graph: Graph,
    scores: LinkScores,
    language: str,
    workers: Workers,
) -> Path:
    """Write the index file in `folder`. Pages that declare no language are taken to be in `language`."""
    languages = Numbering()
    page_language = languages(
        [stemming_language(tag or language) for tag in site.catalog.strings("language", site.records)]
    )
    plan = write_plan(folder, site, anchors, scores.voice, (languages.strings, page_language))
    costs = (
        site.catalog.text_sizes()[site.records]
        + np.diff(anchors["page.labels"].astype(np.int64))
        + _COST_OF_A_PAGE
    )
    cuts = even_batches(costs, *_RUN_CHARACTERS)
    runs = workers.map(
        "indexing", invert, [Inversion(plan, range(*cut)) for cut in cuts], [b - a for a, b in cuts]
    )

    # The workers are busy by now.
    cold = _cold_columns(site)
    columns = {
        **_page_columns(site),
        **anchors,
        **cold,
        "languages": string_list(languages.strings),
        "page.language": narrow(page_language),
        "page.pagerank": scores.pagerank,
        "page.trust": scores.trust,
        "page.voice": scores.voice.astype(np.float32),
        "page.standing": scores.standing.astype(np.float32),
        "trusted": narrow(scores.trusted),
        "page.edges": narrow(graph.indptr),
        "edge.in_menu": graph.data < 1,
        "edge.target": narrow(graph.indices),
        **merge(runs, workers),
    }
    return write_arrays(folder, "index", columns, compress=cold)


def _page_columns(site: Site) -> dict[str, Array]:
    catalog, records = site.catalog, site.records
    locations = catalog.strings("location", records)
    return {
        **string_table("page.id", site.ids),
        **string_table("page.title", catalog.strings("title", records)),
        **string_table(
            "page.location", ["" if own == id else own for own, id in zip(locations, site.ids, strict=True)]
        ),
        "page.kind": site.kinds,
        "page.source": narrow(catalog.source[records]),
        "page.host": narrow(site.hosts[1]),
        "page.shard": narrow(catalog.shard[records]),
        "page.row": narrow(catalog.row[records]),
        "shards": string_list(shard.path.name for shard in catalog.shards),
    }


def _cold_columns(site: Site) -> dict[str, Array]:
    """What no ordinary search reads, and so can be compressed."""
    aliases, broken, skips = site.aliases(), site.broken_links(), site.skips()
    return {
        "skip.id": string_list(skip.id for skip in skips),
        "skip.reason": string_list(skip.reason for skip in skips),
        "hosts": string_list(site.hosts[0]),
        "alias.id": string_list(page_id for page_id, _ in aliases),
        "alias.page": np.array([page for _, page in aliases], np.int32),
        "broken.source": np.array([page for page, _ in broken], np.int32),
        "broken.target": string_list(target for _, target in broken),
    }
