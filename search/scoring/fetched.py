"""A query's postings: those that were read for it, and those of the common terms that are remembered."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crawler.base.arrays import Array, distinct
from indexer.read.postings import PostingReader, Postings, Span
from search.scoring.common_terms import CommonTerm
from search.scoring.first_pass import Earnings, FirstPass
from search.scoring.model import Scoring


class Fetched(NamedTuple):
    reader: PostingReader
    spans: list[Span]
    common: Mapping[int, CommonTerm]
    others: Postings  # all that the pages in question have, and perhaps more

    def earnings(self, first_pass: FirstPass, scoring: Scoring) -> Earnings:
        table = first_pass.frequencies(self.others, scoring, everywhere=bool(self.common))
        if not self.common:
            return table.earnings(scoring)
        _, rows, anchor_tf = table  # each row of the text's frequencies gives way to what it earns
        for number in range(len(rows)):
            if term := self.common.get(number):
                rows[number] = term.earned
                anchor_tf[number].put(term.voted, term.anchor_tf)
            else:
                rows[number] = scoring.model.term_scores(rows[number], anchor_tf[number], scoring.weights)
        return Earnings(None, rows, anchor_tf)

    def owned(self, scoring: Scoring) -> Array:
        """By term and page, whether the page has the term outside its template."""
        has = self.reader.presence(self.others, len(scoring.terms), scoring.own_fields)
        for number, term in self.common.items():
            has[number] = term.is_own
        return has

    def of_pages(self, pages: Array) -> Postings:
        postings = self.others.of_pages(self.reader.flags(pages))
        if not self.common:
            return postings
        places = [postings.place, *(term.places_on(pages) for term in self.common.values())]
        return self.reader.fetch_within(self.spans, distinct(np.concatenate(places)))
