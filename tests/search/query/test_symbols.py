"""Operators and emoji can be looked up, and punctuation is ignored."""

import pytest
from helpers import ids, page, write_site

import search

OPERATORS = "->> -> := @> || ?? => ?. ..= :: <=> != -- % ~ ? []".split()
PICTURES = ["🥐", "⌘", "≠", "❤", "🇩🇪", "🇪🇸"]
SYMBOLS = [*OPERATORS, *PICTURES]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("symbols")
    bodies = {
        str(number): f"Write a <code>{symbol.replace('<', '&lt;')}</code> b for that."
        for number, symbol in enumerate(SYMBOLS)
    }
    bodies["prose"] = "Really?? Wait... no: well-known and/or 50 -- see <b>--force</b>!"
    bodies["glued"] = "x+=1, <code>a&&b</code>, and at last ^=. Yes👍🏽👨‍🍳 🇫🇷🇮🇹 ⭐️"
    files = {f"{name}.html": page("Notes", body) for name, body in bodies.items()}
    for name, sign in {"left": "&lt;&lt;", "right": "&gt;&gt;", "less": "&lt;"}.items():
        files[f"{name}.html"] = page(f"operator{sign}", "It takes two streams.")
    files["title.html"] = page("**", "Raises to a power.")
    search.build(write_site(folder / "site", files), folder / "index", processes=1)
    return search.Engine.open(folder / "index")


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_a_symbol_finds_its_page_and_is_marked(engine, symbol):
    expected = f"{SYMBOLS.index(symbol)}.html"
    for text in symbol, f'"{symbol}"':
        hits = [hit for hit in engine.search(text).hits if (hit.id, symbol) != ("prose.html", "--")]
        assert [(hit.id, [hit.snippet[a:b] for a, b in hit.highlights]) for hit in hits] == [
            (expected, [symbol])
        ]
    assert expected in ids(engine, f"what does {symbol} mean?")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("operator<<", "left"),
        ("operator>>", "right"),
        ("operator<", "less"),
        ("title:>>", "right"),
        ('"operator <<"', "left"),
        ("**", "title"),
        ("-path:prose ??", "5"),
        ("what is ->>?", "0"),
        *((text, "glued") for text in ["+=", "&&", "^=", "👍", "👍🏿", "👨‍🍳", "🇮🇹", "⭐"]),
    ],
)
def test_symbols_beside_words(engine, text, first):
    assert ids(engine, text)[0] == f"{first}.html"


@pytest.mark.parametrize(
    "text",
    [
        "power streams?",
        "power streams??",
        "power streams ?",
        "power streams ??",
        "power... streams!",
        "power - streams",
        "power -- streams",
        "power: (streams)",
        "power ? streams",
        "power::streams",
        "power% --streams",
    ],
)
def test_everyday_punctuation_is_ignored(engine, text):
    assert sorted(ids(engine, text)) == sorted(ids(engine, "power streams"))


def test_a_symbol_breaks_no_phrase_and_can_be_excluded(engine):
    assert len(ids(engine, '"write a b"')) == len(SYMBOLS)
    assert ids(engine, '"a := b"') == [f"{SYMBOLS.index(':=')}.html"]
    assert ids(engine, '"write := a"') == []
    assert len(ids(engine, 'write -🥐 -"||"')) == len(SYMBOLS) - 2


@pytest.mark.filterwarnings("error")
def test_a_title_that_is_only_a_symbol_is_a_completion(engine):
    assert engine.suggest("**") == ["**"]
