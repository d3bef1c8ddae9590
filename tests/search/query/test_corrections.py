"""Unknown words are completed, corrected or left alone."""

import json
import random

import pytest
from helpers import inlink, inlink_json, page, write_site
from rapidfuzz.distance import OSA
from web_server import serving

import search
from search.query.near_words import NearWords
from search.query.spelling import MAX_MENDED

BODIES = {
    "auth": "Authentication uses a token.",
    "auto": "Auto mode saves an app, and the flash lights the room.",
    "gather": "Call asyncio.gather or os.getcwd.",
    "path": "Get asyncio to walk a path in the os.",
    "names": "Set wal_level, SHOP_CACHE_LIMIT and sha256 to 4096.",
    "farm": "Sheep graze on the farm.",
    **{f"form{number}": f"Fill in the form, number {number}." for number in range(5)},
    "words": "A necessary dictionary, a locker and a porch.",
}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrections")
    files = {f"{number}.html": page(name, body) for number, (name, body) in enumerate(BODIES.items(), 10)}
    files = {path: html.replace("<title>", "<title>x") for path, html in files.items()}
    search.build(write_site(folder / "site", files), folder / "index", processes=1)
    return search.Engine.open(folder / "index")


@pytest.mark.parametrize(
    ("typed", "searched", "first"),
    [
        ("auth", "auth*", "auth"),
        ("auth token", "auth* token", "auth"),
        ("what is auth?", "what is auth*?", "auth"),
        ("+auth-uses", "+auth*-uses", "auth"),
        ("asyncio.gath()", "asyncio.gath*()", "gather"),
        ("os.get", "os.get*", "gather"),
        ("wal_lev", "wal_lev*", "names"),
        ("cache_lim", "cache_lim*", "names"),
        ("sha25", "sha25*", "names"),
        ("asyncio.gahter", "asyncio.gather", "gather"),
        ("neccesary dictonary", "necessary dictionary", "words"),
        ("sheep firm", "sheep farm", "farm"),  # form is nearer and commoner, but is never with sheep
        ("auto mxde", "auto mode", "auto"),  # an unlikely slip, but a phrase of the page
        ("firm", "form", "form0"),
    ],
)
def test_an_unknown_word_is_completed_or_else_corrected(engine, typed, searched, first):
    results = engine.search(typed)
    assert (results.corrected, results.hits[0].title) == (searched, f"x{first}")
    assert engine.search(searched, correct=False).hits == results.hits


@pytest.mark.parametrize(
    "typed",
    ["flask app", "flask", "docker", "pytorch", "sheep rook", "409", '"auth"', "token -auth", "os.walk"],
)
def test_a_poor_guess_is_not_made(engine, typed):
    assert engine.search(typed).corrected is None


def test_corrections_can_be_declined_everywhere(engine):
    assert engine.search("tokne", correct=False).total == 0
    assert search.compare(engine, "tokne", correct=False).corrected is None
    index = "--index", engine.folder
    for command in "search", "compare", "hits":
        assert "token (--no-correct" in inlink(command, *index, "tokne").stdout
        assert inlink_json(command, *index, "--no-correct", "tokne")["corrected"] is None
    lines = "tokne\n:correct off\ntokne\n:compare\n:correct on\nauth\n"
    answers = inlink("search", *index, "--json", stdin=lines).stdout.splitlines()
    assert [json.loads(line)["corrected"] for line in answers] == ["token", None, None, "auth*"]


def test_the_server_reads_a_query_as_the_library_does(engine):
    with serving(engine.folder) as server:
        for path in "/", "/compare", "/links":
            assert "auth*" in server.get(path, q="auth").html.text
            assert "auth*" not in server.get(path, q="auth", correct="false").html.text
        for path in "/api/search", "/api/compare":
            answers = [server.get(path, q="auth", correct=correct).json for correct in (1, 0)]
            assert [answer["corrected"] for answer in answers] == ["auth*", None]
        assert "path:/nowhere" in server.get("/", q="token path:/nowhere").html.select_one("main").text


def test_only_so_many_words_of_a_query_are_mended(engine):
    assert engine.search("tokne " * 64).corrected.split().count("token") == MAX_MENDED


@pytest.mark.parametrize("letters", ["abcdef", "абвгдя"])
def test_near_words_are_those_within_the_edit_distance(crawl, letters):
    chance = random.Random(0)
    words = {"".join(chance.choices(letters, k=chance.randint(3, 9))) for _ in range(1500)}
    near = NearWords(crawl({"1.html": page("", " ".join(words))}).index.vocabulary)
    for typed in sorted(words)[::25]:
        edits = 2 if len(typed) >= 7 else 1
        assert set(near.of(typed)) == {word for word in words if OSA.distance(typed, word) <= edits}


@pytest.mark.parametrize(
    ("typed", "searched"),
    [
        ('do sheep graze on "my own hill"', "do sheep graze on my own hill"),
        ("do sheep graze on “hill -farm site:x.org”", "do sheep graze on hill farm site x.org"),
        ('do sheep graze "on the farm"', None),
        ('do sheep graze on +"my own hill"', None),
        ('sheep graze "my own hill"', None),
    ],
)
def test_a_question_does_without_the_quotes_of_a_phrase_that_no_page_has(engine, typed, searched):
    results = engine.search(typed)
    assert results.corrected == searched
    assert [hit.id for hit in results.hits[:1]] == (["15.html"] if searched or "the farm" in typed else [])
    assert engine.search(typed, correct=False).total == ("the farm" in typed)


def test_a_contraction_in_a_question_is_no_keyword(crawl):
    engine = crawl({"a.html": page("Don T", "Don T. is here."), "b.html": page("Notes", "Lamps need oil.")})
    assert engine.search("why don't my lamps burn").hits[0].id == "b.html"
