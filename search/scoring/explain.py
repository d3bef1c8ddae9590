"""Breaks a score into the parts that add up to it, each with its evidence in plain words."""

import numpy as np

from crawler.base.arrays import Array
from crawler.base.wording import counted
from indexer.format.fields import Field
from indexer.read.index import Index
from search.results import AnchorEvidence, Explanation, Part
from search.scoring.evidence import link_contexts, matching_anchors
from search.scoring.ranker import Ranked, Ranker
from search.scoring.signals import Signal


def explain(index: Index, ranker: Ranker, ranked: Ranked, number: int) -> Explanation:
    """Explain the score of `ranked.pages[number]`."""
    page, second = ranked.pages[number], ranked.second_pass
    anchors, contexts = matching_anchors(index, ranker, ranked, page), link_contexts(index, ranked, page)
    linked_as = _linked_as(anchors[0]) if anchors else ""
    details = {
        Signal.CONSENSUS: linked_as,
        Signal.LINK_NAME: linked_as,
        Signal.CONTEXT: f"on {contexts[0].source}" if contexts else "",
        Signal.PRIOR: f"trust {index.ranks.trust[page]:.2g}, PageRank {index.ranks.pagerank[page]:.2g}",
    }
    if ranked.meaning:
        voucher = ranked.meaning.best_voucher(page)
        details[Signal.MEANING] = f"nearness {ranked.meaning.nearness[page]:.2f}"
        details[Signal.MEANING_CONTEXT] = "" if voucher is None else f"on {index.ids[voucher]}"

    def part(signal: Signal, score: float) -> Part:
        return Part(signal.label, float(score), details.get(signal, ""), signal.meaning, signal.kind)

    parts, consensus, coverage = _term_parts(index, ranker, ranked, page, anchors)
    prior = ranker.first_pass.link_scores(np.array([page]), ranked.scoring)[0]
    parts += [part(Signal.CONSENSUS, consensus), part(Signal.PRIOR, prior)]
    for each in parts:
        each.score *= ranked.scale * coverage * (page not in ranked.retrieved.unmatched)
    if second and page in second.pages:
        parts += [
            part(signal, scores[second.pages.searchsorted(page)]) for signal, scores in second.parts.items()
        ]
    for signal, factors in ranked.factors.items():
        parts.append(part(signal, (factors[number] - 1) * sum(each.score for each in parts)))
    return Explanation([each for each in parts if each.score], anchors, contexts)


def _term_parts(
    index: Index, ranker: Ranker, ranked: Ranked, page: int, anchors: list[AnchorEvidence]
) -> tuple[list[Part], float, float]:
    """What each term gives in the first pass; the consensus of them all; and their coverage."""
    scoring, model = ranked.scoring, ranked.scoring.model
    postings = ranked.retrieved.postings.of_pages(np.array([page]))
    if not len(postings.page):
        return [], 0.0, 1.0
    table = ranker.first_pass.frequencies(postings, scoring)
    column = [page if table.pages is None else 0]
    text_tf, anchor_tf = table.text_tf[:, column], table.anchor_tf[:, column]
    norm = model.norms(np.array([page]), scoring)
    unaided, earned = (model.term_scores(text_tf, tf, scoring.weights) for tf in (0.0, anchor_tf))
    alone, together = ((each.ravel() * scoring.shares / norm).tolist() for each in (unaided, earned))
    counts = np.zeros((len(scoring.terms), len(Field)))
    np.add.at(counts, (postings.term, index.slots.field(postings.slot)), postings.counts)
    parts = []
    for number, (term, text, both) in enumerate(zip(scoring.terms, alone, together, strict=True)):
        name = f"{Signal.TEXT.label}: {term.text}"
        if model.formula:  # which takes the folded page as a whole
            worked = model.worked(
                number, counts[number], float((text_tf + anchor_tf)[number, 0]), page, scoring
            )
            parts.append(Part(name, both, worked, model.formula, Signal.TEXT.kind))
            continue
        said = next((_linked_as(each) for each in anchors if term.text[:4] in each.text.lower()), "")
        parts += [
            Part(name, text, _counts(counts[number]), Signal.TEXT.meaning, Signal.TEXT.kind),
            # Anchors are credited with what they add to the page's own text.
            Part(
                f"{Signal.ANCHORS.label}: {term.text}",
                both - text,
                said,
                Signal.ANCHORS.meaning,
                Signal.ANCHORS.kind,
            ),
        ]
    consensus = model.consensus(anchor_tf, scoring)[1].sum()
    return parts, float(consensus), float(model.coverage(earned, scoring)[0])


def _counts(counts: Array) -> str:
    own = (field for field in Field if field not in (Field.ANCHOR, Field.FRAGMENT))
    return ", ".join(f"{counts[field]:.0f} in {field.name.lower()}" for field in own if counts[field])


def _linked_as(anchor: AnchorEvidence) -> str:
    pages = counted(anchor.source_count, "page") if anchor.source_count else "an unlisted page"
    return f"{pages} {'link' if anchor.source_count > 1 else 'links'} to it as {anchor.text}"
