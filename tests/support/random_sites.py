"""Seeded sites of random words, and queries for them."""

from helpers import link, page

PAGES = 600
WORDS = [f"w{rank}" for rank in range(200)] + ["oak", "oaks"]
FREQUENCIES = [1 / rank for rank in range(1, 201)] + [0.1, 0.1]


def text(chance, count):
    return " ".join(chance.choices(WORDS, FREQUENCIES, k=count))


def random_pages(chance, names, dated=False):
    def body():
        target = names[int(len(names) * chance.random() ** 3)]
        links = link(f"/{target}", text(chance, 2)) + link(f"/{chance.choice(names)}", text(chance, 1))
        return (
            f"<p>{text(chance, chance.randint(5, 60))} {links}</p><h2>{text(chance, 2)}</h2>{text(chance, 9)}"
        )

    def head():
        date = f"20{chance.randint(10, 25)}-0{chance.randint(1, 9)}-15"
        return f'<meta property="article:published_time" content="{date}">' if dated else ""

    return {name: page(text(chance, 3), body(), head()) for name in names}


def plain(chance):
    return random_pages(chance, [f"{'ab'[number % 2]}/{number}.html" for number in range(PAGES)])


def dated(chance):
    return random_pages(chance, [f"{'ab'[number % 2]}/{number}.html" for number in range(PAGES)], dated=True)


def editions(chance, folders):
    """Each page in every folder, with a paragraph that differs."""
    originals = random_pages(chance, [f"{folders[0]}/a/{number}.html" for number in range(PAGES // 3)])
    return {
        name.replace(folders[0], folder, 1): html.replace("<h2>", f"<p>{text(chance, 4)}</p><h2>")
        for name, html in originals.items()
        for folder in folders
    }


def versions(chance):
    return editions(chance, ["1.0", "2.0", "3.0"])


def translations(chance):
    files = editions(chance, ["en", "de", "fr"])
    return {name: html.replace('lang="en"', f'lang="{name[:2]}"') for name, html in files.items()}


def random_query(chance):
    extras = [
        f'"{text(chance, 2)}"',
        f'-"{text(chance, 2)}"',
        f"+{text(chance, 1)}",
        f"-{text(chance, 1)}",
        f"title:{text(chance, 1)}",
        f"{chance.choice(WORDS[10:20])}*",
        "path:a",
        "latest",
    ]
    return " ".join([text(chance, chance.randint(1, 4)), *chance.sample(extras, chance.choice([0, 0, 1, 2]))])


def random_options(chance):
    choices = {"b": [0, 0.5, 1], "k1": [1, 30], "title": [0, 3, 30], "link": [0, 0.1, 5]}
    weights = {name: chance.choice(values) for name, values in choices.items()}
    return {
        "anchors": chance.random() < 0.8,
        "pagerank": chance.random() < 0.8,
        "weights": weights if chance.random() < 0.4 else None,
        "limit": chance.choice([10, 10, 50]),
        "snippets": False,
    }


def answers(engine, cases):
    return [engine.search(query, **options) for query, options in cases]
