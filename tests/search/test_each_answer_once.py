"""Versions, translations and threads fold into one hit, and listings give way to what they list."""

import json

import pytest
from helpers import ids, inlink, link, page

from crawler.base.errors import InlinkError


def others(hit):
    return [other.label for other in hit.others]


def manual(*versions, **changes):
    files = {}
    for version in versions:
        folder = version and f"{version}/"
        extra = changes.get(f"v{version}".replace(".", "_"), "")
        files[f"{folder}install.html"] = page(
            "Installing", f"<p>Unpack the larder archive {extra} and run it.</p>"
        )
        files[f"{folder}backup.html"] = page("Backups", f"<p>Copy the larder of {version} each night.</p>")
    return files


@pytest.mark.parametrize(
    ("versions", "lead", "rest"),
    [
        (["1.9", "1.10", "2.0"], "2.0/", ["1.10", "1.9"]),
        (["v1", "v2", "dev"], "v2/", ["v1", "dev"]),
        (["2.0", "latest", "stable"], "stable/", ["latest", "2.0"]),
        (["", "1.0", "next"], "", ["1.0", "next"]),
        (["2.0", "3.0rc1"], "2.0/", ["3.0rc1"]),
        (["larder-1.2", "larder-1.3"], "larder-1.3/", ["1.2"]),
    ],
)
def test_the_current_version_stands_for_the_others(crawl, versions, lead, rest):
    results = crawl(manual(*versions)).search("unpack")
    [hit] = results.hits
    assert (hit.id, others(hit), results.total) == (f"{lead}install.html", rest, 1)


def test_an_older_version_leads_if_only_it_matches_or_a_filter_asks(crawl):
    engine = crawl(manual("1.0", "2.0", "3.0", v1_0="with cpio"))
    assert ids(engine, "unpack cpio") == ids(engine, "unpack path:1.0") == ["1.0/install.html"]
    assert len(ids(engine, "unpack", fold=False)) == 3


def test_latest_may_be_a_symlink(crawl, tmp_path):
    site = tmp_path / "crawl-0" / "site"
    site.mkdir(parents=True)
    (site / "latest").symlink_to("2.0")
    engine = crawl(manual("1.0", "2.0", "3.0"))
    assert ids(engine, "unpack") == ids(engine, "unpack path:latest", fold=False) == ["2.0/install.html"]


def translated(address):
    texts = {
        "en": "Configure the firewall first.",
        "de": "Die Firewall konfigurieren.",
        "fr": "Régler le firewall.",
    }
    files = {
        address.format(code): f"<html lang={code}><title>Firewall</title><p>{text}"
        for code, text in texts.items()
    }
    return files | {"index.html": f"<html lang=fr><title>Accueil</title>{''.join(map(link, files))}"}


@pytest.mark.parametrize(
    "address", ["{}/wall.html", "wall.{}.html", "docs/{}-XX/wall.html", "wall.php?lang={}"]
)
def test_the_language_is_the_querys_or_else_the_front_pages(crawl, address):
    engine = crawl(translated(address))
    for query, language in ("firewall", "fr"), ("firewall konfigurieren", "de"), ("firewall lang:en", "en"):
        [hit] = engine.search(query).hits
        assert (hit.id, hit.language) == (address.format(language), language)
    assert sorted(others(engine.search("firewall").hits[0])) == ["Deutsch", "English"]


def test_translations_at_unrelated_addresses_fold_only_if_each_names_the_other(crawl):
    def naming(language, href):
        return (
            f"<html lang={language}><title>Tux</title><link rel=alternate hreflang=x href={href}>{language}"
        )

    files = {"wall.html": naming("en", "mauer.html"), "mauer.html": naming("de", "wall.html")}
    engine = crawl(files | {"spam.html": naming("fr", "wall.html")})
    assert {hit.id: others(hit) for hit in engine.search("tux").hits} == {
        "wall.html": ["Deutsch"],
        "spam.html": [],
    }


def message(subject, day, text):
    return page(f"[kilns] {subject}", f"<p>From: Ann<p>Date: {day} 10:00:00 +0000</p><pre>{text}</pre>")


def test_a_thread_is_one_hit_led_by_its_best_message(crawl):
    engine = crawl(
        {
            "1.html": message("Cracked pots", "1 Jun 2020", "My glaze crawls."),
            "2.html": message("Re: Cracked pots", "2 Jun 2020", "Thin the glaze, as a thick glaze shrinks."),
            "3.html": message("RE: Re: cracked pots", "3 Jul 2020", "The glaze is fine now."),
            "4.html": message("Cracked pots", "1 Jun 2023", "Another glaze, years later."),
        }
    )
    assert {hit.id: others(hit) for hit in engine.search("thick glaze").hits} == {
        "2.html": ["2020-06-01", "2020-07-03"],
        "4.html": [],
    }


def test_a_huge_thread_is_counted_in_full_but_listed_in_part(crawl):
    engine = crawl({f"{n}.html": message("Kiln is cold", "1 Jun 2020", f"Alarm {n}") for n in range(130)})
    [hit] = engine.search("cold").hits
    assert (len(hit.others), hit.other_count, hit.also) == (100, 129, "129 more in this thread")


NOTES = "<p>This release of the larder fixes several bugs, and all users should upgrade to it.</p>"


@pytest.mark.parametrize(
    "files",
    [
        {f"releases/{v}/index.html": page("Release notes", f"{NOTES}<p>Fixed {v}") for v in ("1.1", "1.2")},
        {f"{v}/index.html": page(f"Larder {v} is out", NOTES) for v in ("1.1", "1.2")},
        {f"notes-{v}.html": page("Release notes", f"{NOTES * 3}<p>Fixed {v}") for v in ("1.1", "1.2")},
        {
            f"open-{kind}.html": page("open()", f"<pre>open({kind})</pre>{NOTES * 3}")
            for kind in ("int", "str")
        },
        {
            f"{team}/index.html": page("Team", f"<p>The {team} staff keep the larder.")
            for team in ("it", "hr")
        },
        {
            f"{year}/06/01/news.html": page("Weekly news", f"<p>The larder in {year}.")
            for year in (2020, 2021)
        },
        {f"book/{number}/index.html": page("Exercises", f"<p>Fill larder {number}.") for number in (1, 2)},
    ],
)
def test_distinct_pages_that_look_alike_are_not_folded(crawl, files):
    assert sorted(ids(crawl(files), "larder")) == sorted(files)


def test_a_copy_cannot_lead_its_original(crawl):
    original = page("Larder", NOTES * 3)
    copies = {
        f"{name}.html": page("Larder", f"{NOTES * 3}<h2>{name}</h2>", "<link rel=canonical href=copy1.html>")
        for name in ("copy1", "copy2")
    }
    engine = crawl(
        {
            "index.html": page("Home", link("z.html", "Larder") + link("y.html")),
            **{f"{name}.html": page(name, name) for name in "vwxy"},
            "z.html": original,
        }
        | copies
    )
    hit = engine.search("larder").hits[0]
    assert (hit.id, others(hit)) == ("z.html", ["copy1.html", "copy2.html"])


def test_a_page_stands_for_its_source_in_another_format(crawl):
    files = {"fs.txt": "Open the larder.", "fs.html": page("Files", "<p>Open the larder.")}
    [hit] = crawl(files | {"index.html": page("Home", link("fs.txt"))}).search("larder").hits
    assert (hit.id, hit.also) == ("fs.html", "also at fs.txt")


def test_paging_neither_repeats_nor_skips_a_hit(crawl):
    files = {
        f"{version}/{number}.html": page(f"Part {number}", f"<p>{'larder ' * (number % 7 + 1)} of {version}")
        for version in ("1.0", "2.0", "3.0")
        for number in range(45)
    }
    engine = crawl(files)
    whole = [hit.id for hit in engine.search("larder", 100).hits]
    paged = [hit.id for offset in range(0, 50, 7) for hit in engine.search("larder", 7, offset=offset).hits]
    assert paged == whole and sorted(whole) == sorted(name for name in files if name.startswith("3.0"))


POSTS = {
    "Rye at last": "My rye starter finally doubled overnight, and the loaf was dense but very sour.",
    "Baking with steam": "A tray of boiling water in the oven gives a much better crust than a spray.",
    "A day out": "We climbed the ridge in the rain, and ate our sandwiches by the cairn at the top.",
}


def blog(entry):
    files = {
        f"2020/06/0{number}/post.html": page(
            f"{title} | Crumbs",
            f"<h1>{title}</h1><p>{link('/tag.html', 'baking')}<p>{text}<p>That was day {number}.",
        )
        for number, (title, text) in enumerate(POSTS.items(), 1)
    }
    entries = [
        entry.format(link=link(path, title), title=title, text=text, start=text[:70])
        for path, (title, text) in zip(files, POSTS.items(), strict=True)
    ]
    return files | {"tag.html": page("Baking | Crumbs", "<h1>Baking</h1>" + "".join(entries))}


@pytest.mark.parametrize(
    "entry",
    ["<h2>{link}</h2><p>{start}…", "<p>{link}<p>{text}", "<h1>{title}</h1><p>{text}", "<p>June 1<p>{link}"],
)
def test_a_listing_is_found_by_its_name_and_not_for_what_it_repeats(crawl, entry):
    engine = crawl(blog(entry))
    assert ids(engine, "starter") == ids(engine, "rye") == ["2020/06/01/post.html"]
    assert (
        "tag.html" in ids(engine, "baking")[:2] and ids(engine, "baking steam")[0] == "2020/06/02/post.html"
    )
    assert engine.search("title:baking path:tag").hits[0].date is None


def test_a_listing_is_still_found_for_words_of_its_own(crawl):
    files = blog("<h2>{link}</h2><p>{text}")
    files["tag.html"] = files["tag.html"].replace("</h1>", "</h1><p>All about my bannetons.</p>")
    assert ids(crawl(files), "bannetons") == ["tag.html"]


def test_a_long_page_loses_nothing_to_a_short_one_that_starts_as_it_does(crawl):
    text = POSTS["A day out"]
    engine = crawl(
        {"long.html": page("Long", f"<p>{text * 9} Heather."), "short.html": page("Short", f"<p>{text}")}
    )
    assert ids(engine, "heather") == ["long.html"]


def test_a_digest_gives_way_to_its_messages_but_a_page_that_shares_some_text_does_not(crawl):
    files = {
        f"{number}.html": page(title, f"<pre>{text}</pre>")
        for number, (title, text) in enumerate(POSTS.items())
    }
    digest = "".join(f"Subject: {title}\n\n{text}\n\n".replace(", ", ",\n") for title, text in POSTS.items())
    files |= {"index.html": page("Home", link("june.txt", "June")), "june.txt": digest}
    engine = crawl(files | {f"{name}.html": page(name, name) for name in "abc"})
    assert ids(engine, "starter") == ids(engine, "rye") == ["0.html"] and "june.txt" in ids(engine, "june")

    texts = [*POSTS.values(), *(text[::-1] for text in POSTS.values())]
    files = {
        f"{name}.html": page(name, f"<p>{text}<p>{name * 90}")
        for name, text in zip("abcdef", texts, strict=True)
    }
    engine = crawl(files | {"log.html": page("Log", "<p>".join(texts))})
    assert sorted(ids(engine, "starter")) == ["a.html", "log.html"]


def news(count=40):
    return {
        f"{2000 + number // 2}/{number % 2 * 6 + 1:02}/15/out.html": page(
            f"Release r{number}", "<p>It is out now."
        )
        for number in range(count)
    } | {"about.html": page("About", "<p>Each release is announced here, the latest first.")}


def test_of_equal_hits_the_newer_comes_first_but_a_better_one_stays_ahead(crawl):
    engine = crawl(news())
    hits = engine.search("release", 3, explain=True).hits
    assert [hit.date for hit in hits] == ["2019-07-15", "2019-01-15", "2018-07-15"]
    assert sum(part.score for part in hits[0].explanation.parts) == pytest.approx(hits[0].score, rel=1e-5)
    assert engine.search("release r0").hits[0].date == "2000-01-15"
    assert engine.search("latest release").hits[0].date == "2019-07-15"


def test_dates_filter_and_sort(crawl):
    engine = crawl(news(6))

    def dates(query, **options):
        return [hit.date and hit.date[:7] for hit in engine.search(query, sort="date", **options).hits]

    assert dates("release r0") == ["2002-07", "2002-01", "2001-07", "2001-01", "2000-07", "2000-01", None]
    assert dates("release", limit=2, offset=2) == dates("after:2001 before:2002") == ["2001-07", "2001-01"]
    assert dates("release after:2002-07-15") == ["2002-07"] and dates("release before:2000-07-15") == [
        "2000-01"
    ]
    with pytest.raises(InlinkError, match="2020-13 is not a date"):
        engine.search("release after:2020-13")
    with pytest.raises(InlinkError, match="score or date"):
        engine.search("release", sort="size")


def test_the_command_line_and_the_prompt_show_and_unfold_it_all(crawl):
    files = manual("1.9", "2.0", "2.1") | news(2)
    files |= {f"mail/{day}.html": message("Re: Pots", f"{day} Jun 2020", "Glaze.") for day in (1, 2, 3)}
    index = crawl(files).folder

    def output(*arguments, **options):
        return inlink("search", "--index", index, *arguments, **options).stdout

    assert "also in 2.0, 1.9" in output("unpack") and "2 more in this thread" in output("glaze")
    assert "1-3 of 3 pages" in output("unpack", "--all")
    assert output("release", "--sort", "date").index("2000-07-15") < output(
        "release", "--sort", "date"
    ).index("2000-01-15")
    [hit] = json.loads(output("unpack", "--json"))["hits"]
    assert (hit["date"], hit["language"], hit["others"][0]["id"]) == (None, "en", "2.0/install.html")
    piped = output("--json", stdin="unpack\n:all on\nunpack\n:sort date\nglaze\n").splitlines()
    folded, unfolded, by_date = (json.loads(line)["hits"] for line in piped)
    assert (len(folded), len(unfolded), by_date[0]["date"]) == (1, 3, "2020-06-03")
