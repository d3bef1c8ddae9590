"""A refresh inverts only the pages that must be, and its index has the very arrays of a fresh build."""

import random

import numpy as np
import pytest
from helpers import ids, link, page, write_site

import search
from indexer.write import reuse

WORDS = (
    "oak oaks résumé resume résumés Haustür Haustüren Türen schön schon HashMap os.path Wi-Fi 3.11".split()
)
NAMES = [f"{letter}.html" for letter in "abcdefghijklmnopqrst"]
WHERE_TEXT_IS = {"shards", "page.shard", "page.row"}


def random_page(chance):
    def words(most):
        return " ".join([*chance.choices(WORDS, k=chance.randint(1, most)), f"rare{chance.randrange(50)}é"])

    links = [
        link(chance.choice(NAMES) + chance.choice(["", "#s"]), words(2)) for _ in range(chance.randint(0, 3))
    ]
    body = f"<p>{words(9)} {' '.join(links)}</p><h2 id=s>{words(2)}</h2>{words(9)}"
    return f"<html lang={chance.choice(['en', 'en', 'de', 'fr'])}><title>{words(2)}</title>{body}"


def arrays(index):
    file = search.Engine.open(index).index.pages.file
    return {name: (file[name].dtype, file[name].tobytes()) for name in {*file.names} - WHERE_TEXT_IS}


def inverted(change, *arguments):
    """How many pages a change to an index inverts."""
    totals = {}
    change(*arguments, processes=1, progress=lambda stage, done, total: totals.update({stage: total}))
    return totals.get("indexing", 0)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edit_the_arrays_are_those_of_a_fresh_build(tmp_path, seed):
    chance = random.Random(seed)
    front = page("Front", " ".join(link(name, "oak") for name in NAMES[:8]))
    site = write_site(
        tmp_path / "site", {name: random_page(chance) for name in NAMES} | {"index.html": front}
    )
    search.build(site, "kept", processes=1)
    counts = []
    for _ in range(8):
        name = chance.choice(NAMES)
        write_site(site, {name: random_page(chance)})
        if chance.random() < 0.3:
            (site / name).unlink()
        counts.append(inverted(search.build, None, "kept"))
        search.build(site, "fresh", replace=True, processes=1)
        assert arrays("kept") == arrays("fresh")
    assert min(counts) < len(NAMES) / 2


@pytest.fixture
def site(tmp_path):
    pages = {name: page(name, f"lantern {name * 3}") for name in NAMES}
    pages["index.html"] = page("Front", " ".join(link(name, "lamp") for name in NAMES))
    folder = write_site(tmp_path / "site", pages)
    search.build(folder, "index", processes=1)
    return folder


def test_an_edit_inverts_its_page_and_those_that_it_names_anew(site):
    write_site(site, {"a.html": page("a", "compass")})
    assert inverted(search.build, None, "index") == 1
    write_site(site, {"a.html": page("a", f"compass, and {link('b.html', 'sextant')}")})
    assert inverted(search.build, None, "index") == 2
    assert "b.html" in ids(search.Engine.open("index"), "sextant")


def test_another_version_takes_nothing_over(site, monkeypatch):
    monkeypatch.setattr(reuse, "_INVERTER", "a later one")
    write_site(site, {"a.html": page("a", "compass")})
    assert inverted(search.build, None, "index") == len(NAMES) + 1


def test_a_new_source_inverts_only_its_own_pages_though_every_id_changes(site, tmp_path):
    other = write_site(tmp_path / "other", {"index.html": page("Other", "compass")})
    assert inverted(search.add, other, "index") == 1
    search.build([site, other], "fresh", processes=1)
    assert arrays("index") == arrays("fresh")


def test_a_page_with_more_positions_than_16_bits_count_is_taken_over(site):
    words = [f"w{number}x" for number in np.random.default_rng(0).integers(30_000, size=70_000)]
    write_site(site, {"long.html": page("Long", " ".join([*words, "zebra zulu"]))})
    search.build(None, "index", processes=1)
    (site / "a.html").unlink()
    assert inverted(search.build, None, "index") < len(NAMES)
    engine = search.Engine.open("index")
    assert ids(engine, '"zebra zulu"') == ["long.html"]
    assert not ids(engine, '"zulu zebra"')
