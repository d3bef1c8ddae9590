"""How other tools search by meaning: by the vectors alone, or by fusing their ranks with those of BM25."""

from collections import Counter, defaultdict
from functools import cache

from benchmarks.judged import JudgedSite, Scores
from benchmarks.peers import Tantivy
from benchmarks.sites import WORK
from crawler.base.arrays import best
from indexer.meaning.finding import load
from search.query.sense import Sense
from search.scoring.meaning import Meaning

_DEPTH = 100  # of each list
_K = 60  # of reciprocal rank fusion, as Cormack, Clarke and Büttcher chose it


def hybrid_scores(sites: list[JudgedSite]) -> dict[str, Scores]:
    """They get inlink's own passages and vectors. A page is as near as its best passage."""
    rows: dict[str, Scores] = defaultdict(dict)
    for site in sites:
        index = site.engine.index
        model = load(index.manifest.model)

        @cache
        def nearest(text: str, index=index, model=model) -> list[int]:
            return best(Meaning(index, Sense(model.query(text), 1, False)).nearness, _DEPTH).tolist()

        rows["vectors alone"] |= site.scores(nearest)
        for anchors in False, True:
            peer = Tantivy(index, WORK / "tantivy" / site.name, anchors)
            rows["fused with Tantivy" + " with an anchor field" * anchors] |= site.scores(
                lambda text, site=site, peer=peer: _fused(nearest(text), site.pages(peer.ids(text, _DEPTH)))
            )
    return rows


def _fused(*rankings: list[int]) -> list[int]:
    scores: Counter[int] = Counter()
    for ranking in rankings:
        scores.update({page: 1 / (_K + rank) for rank, page in enumerate(ranking, 1)})
    return [page for page, _ in scores.most_common()]
