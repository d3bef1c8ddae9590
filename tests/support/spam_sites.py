"""Small honest sites under attack by keyword stuffing and link farms."""

import random

from helpers import link, page

PHRASE = "miserable failure"
_FILLER = "harbour rope tide lantern anchor market bell chalk gull ferry net salt keel mast reef".split()


def prose(seed, words=25):
    return " ".join(random.Random(seed).choices(_FILLER, k=words)) + "."


def classic_story(repeats, stuffed_title=False, front_page=True, name="Acme", wordings=("{}",), fans=12):
    """Some pages call a wordless home page by its name. Its copyright page and a rival say so themselves."""
    files = {
        "home.html": page(
            "Welcome", '<img src="logo.png"><p>Fine anvils since 1921.</p>' + link("legal.html", "Legal")
        ),
        "legal.html": page(
            "Copyright", "<p>" + f"{name} owns this, and {name} keeps all rights. " * 5 + "</p>"
        ),
        "rival.html": page(name if stuffed_title else "Cheap anvils", f"<p>{f'{name} ' * repeats}</p>"),
    }
    for fan in range(fans):
        call = wordings[fan % len(wordings)].format(name)
        files[f"fan{fan}.html"] = page(
            f"Diary {fan}", f"<p>{prose(fan)} I buy from {link('home.html', call)}</p>"
        )
    if front_page:
        listed = [each for each in files if each not in ("home.html", "legal.html")]
        files["index.html"] = page(
            "Directory", "".join(link(each, f"entry {n}") for n, each in enumerate(listed))
        )
    return files


def farmed_site(size, hosts=1, varied=False, way_in=None, brazen=False, modest=False):
    """An honest page about `PHRASE`, and a farm that calls `target.html` by it.

    `way_in` is the honest page that links into the farm. A brazen farm also gives its own pages the
    phrase, as their title and in the links between them. A modest honest page has the phrase just
    once in a long title and once in its text.
    """
    chance = random.Random(size)
    names = [f"farm{n % hosts}.example/p{n}.html" if hosts > 1 else f"farm/p{n}.html" for n in range(size)]
    others = [f"note{n}.html" for n in range(4)]
    call = PHRASE if brazen else "an essay"
    heading = "" if modest else f"<h1>A {PHRASE}</h1>"
    bodies = {
        "index.html": link("honest.html", call)
        + link("target.html", "the mayor")
        + "".join(link(name, name[:5]) for name in others),
        "honest.html": f"{heading}<p>The bridge was a {PHRASE}. {prose('honest')}</p>",
        "target.html": f"<p>{prose('target')}</p>",
    } | {name: f"<p>{prose(name)}</p>" for name in others}
    if way_in:
        bodies[way_in] += link(names[0], "a friend")
    titles = {"honest.html": f"Why the new bridge was a {PHRASE}" if modest else f"A {PHRASE}"}
    files = {
        name: page(titles.get(name, name[:-5]), body + link("index.html", "Home"))
        for name, body in bodies.items()
    }
    for number, name in enumerate(names):
        wording = PHRASE
        if varied:
            wording = chance.choice(
                [PHRASE, f"{PHRASE}s", f"a {PHRASE} {number}", f"{chance.choice(_FILLER)} {PHRASE}"]
            )
        neighbours = [names[(number + 1) % size], names[0], *chance.sample(names, 2)]
        ring = "".join(
            link(f"../{other}", wording if brazen else f"page {other[-7:-5]}") for other in neighbours
        )
        body = f"<p>{prose(name, 10)} See {link('../target.html', wording)}</p><p>{ring}</p>"
        files[name] = page(f"{PHRASE} {number}" if brazen else f"Page {number}", body)
    return files
