"""MRR@10 of inlink, with its default weights, and of its peers.

python -m benchmarks.relevance [FOLDER] [--no-peers] [--semantic]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.judged import JudgedSite, Scores, judged_sites, means_table, sets_table
from benchmarks.sites import WORK

_VARIANTS: dict[str, dict[str, object]] = {
    "inlink": {},
    "--no-pagerank": {"pagerank": False},
    "--no-anchors": {"anchors": False},
    "text only": {"anchors": False, "pagerank": False},
    "--model bm25": {"model": "bm25"},
    "--model tfidf": {"model": "tfidf"},
}


def _peers(site: JudgedSite) -> Iterator[tuple[str, Scores]]:
    from benchmarks.peers import Tantivy, Whoosh

    for kind in Tantivy, Whoosh:
        for anchors in False, True:
            peer = kind(site.engine.index, WORK / kind.__name__.lower() / site.name, anchors)
            scores = site.scores(lambda text, peer=peer: site.pages(peer.ids(text)))
            yield kind.__name__ + " with an anchor field" * anchors, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of judged sites (default: fetch some)")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--semantic", action="store_true", help="by meaning too")
    options = parser.parse_args()
    sites = judged_sites(options.folder, semantic=options.semantic)
    variants = _VARIANTS | ({"--no-semantic": {"semantic": False}} if options.semantic else {})
    own: dict[str, Scores] = defaultdict(dict)
    peers: dict[str, Scores] = defaultdict(dict)
    for site in sites:
        for name, switches in variants.items():
            own[name] |= site.own_scores(**switches)
        for name, scores in () if options.no_peers else _peers(site):
            peers[name] |= scores
    if options.semantic and not options.no_peers:
        from benchmarks.hybrid import hybrid_scores

        peers |= hybrid_scores(sites)
    columns = {name: own[name] for name in ("inlink", "text only")}
    if peers:
        columns["best peer"] = {key: max(scores[key] for scores in peers.values()) for key in own["inlink"]}
    print(sets_table(sites, columns), means_table(own | peers, "MRR@10"), sep="\n\n")


if __name__ == "__main__":
    main()
