"""One word in several spellings: accents, hyphens, compounds and numbers."""

import pytest
import Stemmer
from helpers import ids, page


def site(lang="en", **bodies):
    return {f"{name}.html": page("Notes", body, lang=lang) for name, body in bodies.items()}


def names(engine, text):
    results = engine.search(text, limit=100)
    assert results.corrected is None
    return "".join(hit.id.removesuffix(".html") for hit in results.hits)


def marked(engine, text):
    hit = engine.search(text).hits[0]
    return [hit.snippet[start:stop] for start, stop in hit.highlights]


@pytest.mark.parametrize(
    ("language", "one", "other", "bare"),
    [
        ("pt", "informação", "informações", "informacao"),
        ("fr", "installées", "installer", "installees"),
        ("es", "configuración", "configuraciones", "configuracion"),
        ("cs", "balíčků", "balíčkem", "balicku"),
        ("hu", "könyvtárból", "könyvtárak", "konyvtarbol"),
        ("tr", "KİTABI", "kitapları", "kitabi"),
    ],
)
def test_stems_are_made_with_accents_and_found_without(crawl, language, one, other, bare):
    engine = crawl(site(language, a=one, b=other, c="zzz"))
    for typed in one, other, bare:
        assert sorted(names(engine, typed)) == ["a", "b"], typed
    assert names(crawl(site(language, a=bare, c="zzz")), one) == "a"


def test_all_that_snowball_joins_is_joined(crawl):
    roots, endings = ("créé", "général", "délég", "préfér"), ("", "e", "es", "ées", "é", "ité", "èrent", "ât")
    words = [root + ending for root in roots for ending in endings]
    engine = crawl({f"{number}.html": page("", word, lang="fr") for number, word in enumerate(words)})
    stems = Stemmer.Stemmer("french").stemWords(words)
    for word, stem in zip(words, stems, strict=True):
        joined = {f"{number}.html" for number, other in enumerate(stems) if other == stem}
        assert joined <= set(ids(engine, word, correct=False)), word


@pytest.mark.parametrize(("left", "right"), [("dark", "mode"), ("Wi", "Fi"), ("log", "in"), ("set", "up")])
def test_open_hyphenated_and_closed_spellings_find_one_another(crawl, left, right):
    spellings = {"o": f"{left} {right}", "h": f"{left}-{right}", "c": left + right}
    bodies = {name: f"Try {text} today." for name, text in spellings.items()}
    engine = crawl(site(**bodies, x=f"Try {right} today."))
    assert sorted(names(engine, spellings["c"])) == sorted(names(engine, f"+{spellings['c']}")) == [*"cho"]
    assert sorted(names(engine, f"+{spellings['h']}")) == [*"cho"]
    for typed in spellings["o"], spellings["h"]:
        assert sorted(names(engine, typed)[:3]) == [*"cho"]
    assert names(engine, f'"{spellings["c"]}"') == "c"
    for name, body in bodies.items():  # and on a site that has only one of them, nothing is corrected
        engine = crawl(site(**{name: body}, x="wife, darker models, logic, settle"))
        assert [names(engine, typed)[0] for typed in spellings.values()] == [name] * 3


@pytest.mark.parametrize(
    ("written", "typed"),
    [("e-mails", "email"), ("up-to-date", "uptodate"), ("uptodate", "up-to-date"), ("UTF‑8", "utf8")],
)
def test_a_hyphenated_word_is_marked_whole(crawl, written, typed):
    engine = crawl(site(a=f"Some {written} here."))
    assert "".join(marked(engine, typed)).replace("‑", "-").replace("-", "") == "".join(
        filter(str.isalnum, written)
    )


def test_a_word_is_not_cut_into_words_that_never_stand_together(crawl):
    engine = crawl(site(a="A red carpet.", b="The car has a pet in it.", c="Red is a colour."))
    assert (names(engine, "carpet"), names(engine, "redis")) == ("a", "")


@pytest.mark.parametrize(
    ("language", "noun", "compound"),
    [
        ("de", "Versicherung", "Haftpflichtversicherungen"),
        ("de", "Haus", "Krankenhäuser"),
        ("de", "Leitung", "Wasserleitung"),
        ("de", "Schlüssel", "Autoschlüssels"),
        ("nl", "verzekering", "fietsverzekeringen"),
        ("sv", "försäkring", "hemförsäkringen"),
        ("da", "forsikring", "cykelforsikringer"),
        ("nb", "billett", "togbilletten"),
    ],
)
def test_a_noun_finds_the_compounds_that_end_in_it(crawl, language, noun, compound):
    files = site(language, b=compound, c=f"{noun}sgebäudex") | site("en", d=f"{compound} too")
    assert names(crawl(files), noun) == "b"
    assert names(crawl(files | site(language, a=noun)), f"+{noun}") == "ab"


def test_a_very_short_noun_ends_only_compounds_that_begin_with_a_word(crawl):
    engine = crawl(site("de", a="Ein Fahrrad", b="Wir fahren", c="Mein Kamerad"))
    assert names(engine, "Rad") == "a"


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", ["3.11", "v3.11", "V3.11"]),
        ("en", ["4096", "4,096"]),
        ("en", ["1,048,576", "1048576"]),
        ("de", ["65.536", "65536"]),
        ("fr", ["65\u202f536", "65536"]),
    ],
)
def test_spellings_of_a_number_are_the_same(crawl, language, spellings):
    files = site(language, **{str(number): f"({text})." for number, text in enumerate(spellings)})
    engine = crawl(files | site(language, x="11.3, 3 or 11; 96 or 4; 576; 536"))
    for typed in spellings:
        assert sorted(names(engine, typed)[: len(spellings)]) == list(map(str, range(len(spellings)))), typed


def test_a_dotted_number_is_one_word(crawl):
    files = site(a="It came in 1.12.3 at last.", c="1, 12 and 3", d="Use 1.12.30 or 4.1.12.3", e="4.096")
    engine = crawl(files | {"b.html": page("1.3.12", "Release 1.3.12")})
    assert (names(engine, "1.12.3"), marked(engine, "v1.12.3")) == ("a", ["1.12.3"])
    assert sorted(names(engine, "1.12")) == ["a", "d"]
    assert sorted(names(engine, "12")) == [*"abcd"]
    assert names(engine, "4096") == ""
