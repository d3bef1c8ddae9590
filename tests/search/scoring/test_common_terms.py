"""Remembering common terms gives the results that reading their postings does."""

import random

import pytest
from random_sites import answers, plain, random_options, random_query, translations, versions

import search
from search.scoring import common_terms


def with_feeds(engine):
    engine.index.families.is_feed = engine.index.pages.row % 5 == 0
    return engine.index


@pytest.mark.parametrize("site", [plain, versions, translations])
def test_remembered_terms_never_change_a_result(crawl, monkeypatch, site):
    chance = random.Random(site.__name__)
    index = with_feeds(crawl(site(chance)))
    extras = [
        {},
        {},
        {"model": "bm25"},
        {"model": "tfidf"},
        {"snippets": True},
        {"explain": True, "limit": 2},
    ]
    cases = [(random_query(chance), random_options(chance) | chance.choice(extras)) for _ in range(150)]
    expected = answers(search.Engine(index), cases)

    made, make = [], common_terms._common_term
    monkeypatch.setattr(common_terms, "_common_term", lambda *given: made.append(given) or make(*given))
    monkeypatch.setattr(common_terms, "LEAST_POSTINGS", 0)
    monkeypatch.setattr(common_terms, "LEAST_SAVED", 0)
    engine = search.Engine(index)
    assert answers(engine, cases) == expected
    count = len(made)
    assert answers(engine, cases) == expected
    assert len(made) == count > 50
