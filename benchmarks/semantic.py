"""What search by meaning costs: to embed, to store and to ask, on a real site and at a million passages.

    python -m benchmarks.semantic [--peer PYTHON] [--site NAME] [--large NAME] [--only PART]

PYTHON is the interpreter of an environment that has sentence-transformers. Run it on a quiet machine.
"""

import argparse
import json
import random
import subprocess
import time
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

import search
from benchmarks.judged import judged_sets
from benchmarks.queries import random_queries
from benchmarks.sites import WORK, fetch
from benchmarks.speed import INLINK, latencies, megabytes, seconds
from crawler.base.arrays import Array, best
from crawler.base.workers import LocalPool
from indexer.format.columns import write_views
from indexer.format.commit import writing
from indexer.format.vectors import DEFAULT_MODEL, Pairing, Passages, Vectors
from indexer.meaning.finding import obtain
from indexer.meaning.model import SentenceModel
from indexer.meaning.passages import passages_of
from indexer.read.index import Index
from search.scoring.meaning import cosines

SAMPLE, QUERIES, MILLION, CHUNK = 2048, 300, 10**6, 10**4
# On every core, in sorted batches, and cutting passages where inlink does.
PEER = """
import json, sys, time, numpy, sentence_transformers
model = sentence_transformers.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model.max_seq_length, texts, times = 128, json.load(sys.stdin), []
for batch_size in 8, 32:
    started = time.perf_counter()
    vectors = model.encode(texts, batch_size=batch_size)
    times.append(time.perf_counter() - started)
print(json.dumps([min(times), vectors.tolist()]))
"""

_model = cache(SentenceModel)


def _embed(task: tuple[Path, list[str]]) -> Array:
    return np.array(list(map(_model(task[0]).passage, task[1])))


def _plain_index(name: str) -> Path:
    search.build(fetch(name), WORK / "semantic" / f"{name}-plain", replace=True, semantic=False)
    return WORK / "semantic" / f"{name}-plain"


def embedding(name: str, peer: str | None) -> None:
    """Neither time includes loading the model."""
    index, (files, _) = Index.open(_plain_index(name)), obtain(DEFAULT_MODEL)
    passages = [passage.text for page in range(index.size) for passage in passages_of(index, page)]
    texts = random.Random(0).sample(passages, min(SAMPLE, len(passages)))
    tasks = [(files, texts[start : start + 64]) for start in range(0, len(texts), 64)]
    with LocalPool(None) as pool:
        list(pool.map(_embed, tasks[:8]))
        started = time.perf_counter()
        own = np.concatenate(list(pool.map(_embed, tasks)))
        taken = time.perf_counter() - started
    print(f"inlink embeds {len(texts) / taken:.0f} passages of {name} a second")
    if peer:
        done = subprocess.run([peer, "-c", PEER], input=json.dumps(texts).encode(), stdout=subprocess.PIPE)
        theirs, vectors = json.loads(done.stdout)
        print(f"sentence-transformers embeds {len(texts) / theirs:.0f}: inlink is {theirs / taken:.1f}x")
        print(f"their vectors agree to a mean cosine of {(own * vectors).sum(axis=1).mean():.3f}")


def searching(name: str) -> None:
    plain, path = _plain_index(name), WORK / "semantic" / name
    report = search.build(fetch(name), path, replace=True, semantic=True)
    print(f"{name}: {report.passages:,} passages, {report.embedded:,} embedded in {report.seconds:.0f} s")
    print(f"the index has {megabytes(path):.1f} MB, and {megabytes(plain):.1f} MB without vectors")
    engine = search.Engine.open(path)
    questions = [
        text for each, (topics, _) in judged_sets(name).items() if each != "names" for text in topics.values()
    ]
    for kind, queries in ("random", random_queries(engine.index, QUERIES)), ("judged", questions):
        _print_latencies(engine, kind, queries)
    once = median(seconds([INLINK, "search", "--index", path, query]) for query in questions[:9])
    print(f"a one-shot search takes {once:.2f} s")


def at_a_million(name: str) -> None:
    """The site's pages get generated vectors, each of which is somewhat near one of the queries."""
    path, (files, info) = _plain_index(name), obtain(DEFAULT_MODEL)
    index, chance = Index.open(path), np.random.default_rng(0)
    queries = random_queries(index, QUERIES)
    asked = np.array(list(map(_model(files).query, queries)))
    chunks, exact = [], []
    for _ in range(MILLION // CHUNK):
        made = chance.standard_normal((CHUNK, asked.shape[1]), np.float32) / asked.shape[1] ** 0.5
        made += asked[chance.integers(len(asked), size=CHUNK)] * chance.exponential(0.1, (CHUNK, 1))
        made /= np.linalg.norm(made, axis=1, keepdims=True)
        chunks.append(Vectors.of(np.zeros(CHUNK, np.uint64), made))
        exact.append(made @ asked[:20].T)
    vectors, nothing = Vectors.concatenated(chunks), np.zeros(MILLION + 1, np.int64)
    passages = Passages(
        page_passages=np.linspace(0, MILLION, index.size + 1).astype(np.int64),
        start=nothing[1:],
        size=nothing[1:],
        passage_links=nothing,
        link_target=nothing[:0],
    )
    manifest = index.manifest.with_vectors(info, None)
    pairing = Pairing(
        vector=chance.permutation(MILLION), stand_in=np.arange(index.size), made_from=manifest.vectors_origin
    )
    with writing(path) as folder:
        file = write_views(folder.scratch, "vectors", [vectors, passages, pairing])
        folder.commit([file], manifest.with_vectors(info, file))
    print(f"{name} with {MILLION:,} generated passages:")
    _print_latencies(search.Engine.open(path), "random", queries)
    shared = [
        len(np.intersect1d(best(column, 10), best(cosines(vectors, query), 10)))
        for column, query in zip(np.concatenate(exact).T, asked, strict=False)
    ]
    print(f"the scan of bytes finds {np.mean(shared) / 10:.1%} of the 10 that are nearest in floating point")


def _print_latencies(engine: search.Engine, kind: str, queries: list[str]) -> None:
    latencies(engine.search, queries[:20])
    print(
        "{} queries take {:.1f} ms, and {:.1f} ms at the 99th percentile".format(
            kind, *latencies(engine.search, queries)
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--site", default="python", metavar="NAME")
    parser.add_argument("--large", default="jdk", metavar="NAME", help="gets a million passages")
    parser.add_argument("--only", choices=["embedding", "searching", "million"])
    options = parser.parse_args()
    if options.only in (None, "embedding"):
        embedding(options.site, options.peer)
    if options.only in (None, "searching"):
        searching(options.site)
    if options.only in (None, "million"):
        at_a_million(options.large)


if __name__ == "__main__":
    from benchmarks import semantic  # a worker cannot import a function from `__main__`

    semantic.main()
