"""The language of pages that declare none."""

import pytest
from helpers import ids, page

import search

GERMAN = "Die Kinder spielen jeden Abend vor den alten Häusern am Hafen, bis die letzte Fähre anlegt. "
ENGLISH = "The children play in front of the old houses every evening, until the last ferry has come in. "
ARABIC = "يحمي الجدار الناري الشبكة من الاتصالات غير المرغوب فيها"


def undeclared(bodies):
    return {name: page("", f"{body} {number}", lang="") for number, (name, body) in enumerate(bodies.items())}


def languages(engine):
    pages = engine.index.pages
    return dict(zip(pages.ids.all(), (pages.languages[number] for number in pages.language), strict=True))


def test_a_page_is_stemmed_in_the_language_that_it_is_written_in(crawl):
    engine = crawl(undeclared({"a.html": ARABIC, "b.html": GERMAN, "c.html": ENGLISH}))
    assert languages(engine) == {"a.html": "ar", "b.html": "de", "c.html": "en"}
    found = [ids(engine, text, correct=False) for text in ("جدار ناري", "Haus", "housing")]
    assert found == [["a.html"], ["b.html"], ["c.html"]]


def test_a_page_too_short_to_tell_follows_its_neighbours(crawl):
    bodies = {"de/a.html": GERMAN, "de/more/b.html": "Häuser", "en/a.html": ENGLISH, "en/b.html": "Häuser"}
    files = undeclared(bodies | {"fi/b.html": "Talot"}) | {"fi/a.html": page("Talo", lang="fi-FI")}
    assert list(languages(crawl(files)).values()) == ["de", "de", "en", "en", "fi", "fi"]
    assert languages(crawl(undeclared({"a.html": "Häuser"}))) == {"a.html": "en"}


def test_code_and_a_few_foreign_words_do_not_change_a_pages_language(crawl):
    bodies = {f"{number}.html": ENGLISH for number in range(60)}
    bodies["code.html"] = " ".join(f"sqlite3_{name}_v2()" for name in "bind step stmt blob".split() * 20)
    bodies["name.html"] = "Les polices sont installées."
    bodies["quote.html"] = 6 * ENGLISH + 3 * GERMAN
    assert set(languages(crawl(undeclared(bodies))).values()) == {"en"}


def test_a_half_done_translation_is_in_the_language_of_its_folder(crawl):
    engine = crawl(undeclared({"de/a.html": GERMAN, "de/b.html": 6 * ENGLISH + 3 * GERMAN}))
    assert set(languages(engine).values()) == {"de"}


@pytest.mark.parametrize(("given", "code"), [("nl", "nl"), ("Dutch", "nl"), ("pt-BR", "pt"), ("none", "")])
def test_the_option_overrides_detection_but_not_a_declaration(crawl, given, code):
    engine = crawl(undeclared({"a.html": GERMAN}) | {"b.html": page("B", GERMAN, lang="sv")}, language=given)
    assert languages(engine) == {"a.html": code, "b.html": "sv"}
    search.rerank(engine.folder, language="")
    assert languages(engine.refreshed()) == {"a.html": "de", "b.html": "sv"}


def test_no_character_stops_the_detector(crawl):
    odd = "".join(f"a{chr(point)}b " for point in (0x7F, 0x85, 0x9F, 0xFDD0, 0xFFFE, 0x1FFFF, 0x10FFFF))
    assert languages(crawl(undeclared({"a.html": GERMAN + odd}))) == {"a.html": "de"}
