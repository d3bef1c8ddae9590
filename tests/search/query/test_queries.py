"""Queries as people type them."""

import random

import pytest
from helpers import ids, link, page
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import analysis, fields, query
from whoosh.filedb.filestore import RamStorage

import search
from search.query.parser import parse


def site(**bodies):
    return {f"{name}.html": page("Notes", body) for name, body in bodies.items()}


def names(engine, text, **options):
    return "".join(page_id.removesuffix(".html") for page_id in ids(engine, text, **options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tea milk", "abcd"),
        ('"cup of tea"', "a"),
        ("“cup of tea”", "a"),
        ('"cups of tea"', ""),
        ('"tea milk"', ""),  # not from one block into the next
        ("+tea milk", "abc"),
        ("+tea +milk", "b"),
        ("tea -milk", "ac"),
        ('tea -"of tea"', "bc"),
        ("+cups", "abc"),
        ("mil*", "bd"),
        ("tea -mil*", "ac"),
        ("+cup-of-tea", "a"),
        ("tea +nowhere", ""),
        ("-tea", "abc"),
        ("-tea -milk", "abcd"),
        ('tea "', "abc"),
        ("*", ""),
        ("", ""),
    ],
)
def test_operators(crawl, text, expected):
    engine = crawl(
        site(a="A cup of tea.", b="<p>A cup for tea</p><p>milk</p>", c="Tea of cup size.", d="Milk.")
    )
    assert "".join(sorted(names(engine, text))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("title:tide", ["one.example/docs/tides.html"]),
        ('TITLE:"tide table"', ["one.example/docs/tides.html"]),
        ('title:"table tide"', []),
        ("title:tid*", ["one.example/docs/tides.html"]),
        ("anchor:almanac", ["one.example/docs/tides.html"]),
        ("tide -anchor:almanac -title:shop", ["one.example/index.html"]),
        ("tide site:two.example", ["www.two.example/docs/shop.html"]),
        ("tide site:wo.example", []),
        ("tide site:https://one.example/docs", ["one.example/docs/tides.html"]),
        ("tide -site:one.example", ["www.two.example/docs/shop.html"]),
        (
            "tide site:one.example site:two.example path:/Docs/",
            ["one.example/docs/tides.html", "www.two.example/docs/shop.html"],
        ),
        ("tide path:/shop", []),
        ("tide path:shop", ["www.two.example/docs/shop.html"]),
        ("tide path:/one.example/d", ["one.example/docs/tides.html"]),
        ("tide site:one.example/tides", []),
        ("tide -path:docs", ["one.example/index.html"]),
        ("site:one.example", ["one.example/docs/tides.html", "one.example/index.html"]),
    ],
)
def test_fields_and_places(crawl, text, expected):
    files = {
        "one.example/index.html": page("Home", "tide " + link("docs/tides.html", "almanac")),
        "one.example/docs/tides.html": page("Tide table"),
        "www.two.example/docs/shop.html": page("Shop", "tide"),
    }
    assert sorted(ids(crawl(files), text)) == expected


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('24" monitor', "a"),
        ("std::map", "b"),
        ("path::join", "b"),
        ("sqrt(y", "n"),
        ("https://example.org/tides?x=1", "d"),
        ("--force", "e"),
        ("ls -l", "f"),
        ("-Wall", "g"),
        ("warning:", "g"),
        ("if", "h"),
        ("R", "i"),
        ("C", "j"),
        ("c++", "k"),
        ("C#", "l"),
    ],
)
def test_punctuation_is_text(crawl, text, first):
    engine = crawl(
        site(
            a='A 24" monitor',
            b="std::map and path::join",
            n="sqrt(y) next",
            d="See https://example.org/tides",
        )
        | site(
            e="push --force",
            f="ls -l",
            g="Warning: use -Wall",
            h="if so",
            i="In R",
            j="Learn C.",
            k="Learn C++.",
        )
        | site(l="Learn C#.", m="map of std and ls")
    )
    assert names(engine, text)[0] == first


def test_c_and_its_namesakes_do_not_match_each_other(crawl):
    engine = crawl(site(x="C, then", y="C++11 and", z="(C#)"))
    assert [names(engine, text) for text in ("c", "c++", "c#")] == ["x", "y", "z"]


@pytest.mark.parametrize("name", ["cache_limit", "cacheLimit", "CacheLimit", "cache.limit", "cache::limit"])
def test_a_name_matches_whole_and_by_part_the_whole_first(crawl, name):
    engine = crawl(site(a="the cache has a limit", b=f"set the {name} now", c="only a limit here"))
    assert names(engine, name) == "bac"
    assert names(engine, name.lower())[0] == "b"
    assert sorted(names(engine, "cache")) == ["a", "b"]


def test_case_and_accents_fold(crawl):
    engine = crawl(site(a="Un Éléphant, Straße, Ærø, ｆｕｌｌ, ΟΔΌΣ, ёлка", b="other"))
    for text in "elephant", "ÉLÉPHANT", "e\u0301le\u0301phant", "strasse", "aero", "full", "οδος", "елка":
        assert names(engine, text, correct=False) == "a", text


def test_each_page_is_stemmed_in_its_own_language(crawl):
    files = {
        "de.html": page("Eins", "Die alten Häuser", lang="de-AT"),
        "ru.html": page("Два", "Красная книга", lang="ru"),
        "en.html": page("Three", "She painted houses", lang=""),
        "xx.html": page("Four", "painted", lang="fi"),
    }
    engine = crawl(files)
    assert [names(engine, text, correct=False) for text in ("Haus", "книгами", "красный", "painting")] == [
        "de",
        "ru",
        "ru",
        "en",
    ]
    assert sorted(ids(engine, "painted")) == ["en.html", "xx.html"]


@pytest.mark.parametrize(
    ("text", "other", "word"),
    [
        ("明日は美術館へ行きます。", "古い旅館に泊まる。", "美術館"),
        ("我们去图书馆看书。", "地图在这里。", "图书馆"),
        ("도서관에서 책을 읽었다", "도시의 밤", "도서관"),
        ("私は猫が好きです。", "犬がいます。", "猫"),
        ("使用Debian系统", "使用别的", "Debian"),
    ],
)
def test_words_are_found_without_spaces(crawl, text, other, word):
    engine = crawl(site(a=text, b=other))
    for typed in word, f'"{word}"':
        [hit] = engine.search(typed).hits
        assert [hit.snippet[start:stop] for start, stop in hit.highlights] == [word]


def test_a_prefix_is_of_whole_words_not_stems(crawl):
    engine = crawl(site(a="university", b="universal", c="running", d="runs"))
    assert (names(engine, "universit*"), names(engine, "runn*")) == ("a", "c")


def test_a_word_that_is_nowhere_is_corrected_unless_quoted(crawl):
    engine = crawl(site(a="temporary libraries", b="temperate harbor", c="harbour 20250"))
    results = engine.search("+Temporery  librarys lbiraries")
    assert (results.corrected, results.hits[0].id) == ("+temporary  librarys libraries", "a.html")
    for text in '"temporery"', "harbor", "20251", "zzzzzzzz", "harbor -temporery", "temporer*":
        assert engine.search(text).corrected is None, text
    assert engine.search('"temporery"').total == 0


def test_completions_come_from_titles_and_anchors(crawl):
    files = {
        "a.html": page("Running costs | The Club", "rumour " + link("b.html", "runway lights")),
        "b.html": page("Airfield"),
    }
    engine = crawl(files)
    assert sorted(engine.suggest("ru")) == ["Running costs", "runway lights"]
    assert engine.suggest("runway l") == ["runway lights"]
    assert engine.suggest("rum") == engine.suggest("") == []


def test_a_very_long_query_is_cut_and_says_so(crawl):
    engine = crawl(site(a="lantern"))
    results = engine.search("lantern " + " ".join(f"w{number}" for number in range(5000)))
    assert (results.total, results.truncated, engine.search("lantern").truncated) == (1, True, False)


PIECES = [
    "title:",
    "site:",
    "path:",
    "anchor:",
    '"',
    "-",
    "+",
    "*",
    " ",
    " ",
    "ferry",
    "the",
    "tidd",
    "a.b",
    "灯台",
    "\u00ad",
    "\ud800",
    "\0",
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join),
    st.booleans(),
    st.sampled_from(["bm25f", "tfidf"]),
)
def test_no_query_raises(demo_index, text, anchors, model):
    engine = search.Engine.open(demo_index)
    results = engine.search(text, anchors=anchors, model=model, explain=True)
    assert len(results.hits) == min(results.total, 10)
    for hit in results.hits:
        assert sum(part.score for part in hit.explanation.parts) == pytest.approx(hit.score)
    assert len(engine.suggest(text)) <= 8
    assert len(search.compare(engine, text).moves) >= len(results.hits)


@pytest.mark.parametrize("seed", range(4))
def test_match_sets_agree_with_whoosh(crawl, seed):
    chance = random.Random(seed)
    words = "the of oak elm ash fir yew box bay fig gum oat".split()
    texts = {
        f"{number}.html": " ".join(chance.choices(words, k=chance.randint(1, 14))) + f" n{number}"
        for number in range(60)
    }
    engine = crawl({name: page("", text) for name, text in texts.items()})
    oracle = RamStorage().create_index(
        fields.Schema(id=fields.ID(stored=True), text=fields.TEXT(analysis.SimpleAnalyzer()))
    )
    with oracle.writer() as writer:
        for name, text in texts.items():
            writer.add_document(id=name, text=text)

    def clause():
        picked = chance.choices(words, k=chance.choice([1, 1, 2, 3]))
        if len(picked) > 1:
            return f'"{" ".join(picked)}"', query.Phrase("text", picked)
        if chance.random() < 0.2:
            return f"{picked[0][:2]}*", query.Prefix("text", picked[0][:2])
        return picked[0], query.Term("text", picked[0])

    with oracle.searcher() as searcher:
        for _ in range(150):
            signed = [
                (chance.choice(["", "+"] + ["-"] * bool(place)), *clause())
                for place in range(chance.randint(1, 4))
            ]
            sets = [
                (sign, typed, {hit["id"] for hit in searcher.search(each, limit=None)})
                for sign, typed, each in signed
            ]
            needed = [found for sign, typed, found in sets if sign == "+" or (not sign and typed[0] == '"')]
            expected = (
                set.intersection(*needed)
                if needed
                else set().union(*[found for sign, _, found in sets if not sign])
            )
            expected = expected.difference(*[found for sign, _, found in sets if sign == "-"])
            text = " ".join(sign + typed for sign, typed, _ in signed)
            assert set(ids(engine, text)) == expected, text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("abZ_019  ", max_size=20))
def test_a_plain_query_has_the_words_that_the_tokeniser_finds(text):
    # The full stop is no word, but sends the query through the tokeniser.
    with_stop = parse(f"{text} x .").clauses
    assert parse(f"{text} x").clauses == with_stop


def test_a_snippet_starts_at_a_whole_word(crawl):
    engine = crawl(
        site(a="<p>Long ago and far away I've seen one two three four five six red lamps burn.</p>")
    )
    assert engine.search("lamps").hits[0].snippet.startswith("… seen one")
