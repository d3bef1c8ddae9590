"""The ranking formula of docs/ranking.md, written as plainly as it can be, for generated sites.

It shares no code with the scorer, and has the formula's constants as the docs give them. Only the link scores
of pages, which have tests of their own, are taken from the index.
"""

import math
from collections import defaultdict, namedtuple
from dataclasses import dataclass, field
from itertools import pairwise

from helpers import link, page

STEMS = "oak elm fir yew fig gum oat yam pear plum".split()
WORDS = [*STEMS, "oaks", "elms", "figs"]
TEMPLATE = "plum yam oak and so on for the whole of the year".split()

LETTERS = str.maketrans("0123456789", "ghijklmnop")

Link = namedtuple("Link", "target fragment words")
Token = namedtuple("Token", "word field section depth")  # a line's end has no word


def stem(word):
    return word.removesuffix("s")


@dataclass
class Line:
    words: list
    link: Link | None = None  # after the words. Without any, the line is a listing
    field: str = "body"


@dataclass
class Section:
    id: str
    heading: list
    lines: list


@dataclass
class Page:
    name: str
    sections: list  # the first has the title as its heading
    top_heading: list  # its h1, if it has one
    description: list
    anchors: dict = field(default_factory=lambda: defaultdict(set))  # (words, fragment) -> sources


def random_site(chance, size):
    """No page calls another by one text twice, and only the template is repeated."""

    def words(least, most):
        return chance.choices(WORDS, weights=range(len(WORDS), 0, -1), k=chance.randint(least, most))

    def section(id, targets):
        lines = [Line(words(9, 40))]
        for _ in range(chance.randint(0, 3)):
            to = Link(targets.pop(), chance.choice(["", "", *STEMS[:3]]), words(1, 3)) if targets else None
            is_listed = to and chance.random() < 0.3
            if is_listed:
                to.words.append(f"n{chance.getrandbits(30):x}n".translate(LETTERS))
            lines.append(Line([], to, "listing") if is_listed else Line(words(9, 40), to))
        return Section(id, words(1, 4), lines)

    names = [
        "index",
        *(f"{chance.choice(STEMS)},x{number:02}x".translate(LETTERS) for number in range(1, size)),
    ]
    site = {}
    for number, name in enumerate(names):
        targets = chance.sample([other for other in names if other != name], 5)
        sections = [section(id, targets) for id in ["", *chance.sample(STEMS[:4], chance.randint(0, 3))]]
        sections[0].heading.append(f"t{number}x".translate(LETTERS))
        sections[-1].lines.append(Line(TEMPLATE, field="template"))
        top_heading = words(1, 3) if chance.random() < 0.5 else []
        site[name] = Page(name, sections, top_heading, chance.sample(STEMS, chance.choice([0, 3])))
    for source in site.values():
        for to in (line.link for each in source.sections for line in each.lines if line.link):
            site[to.target].anchors[tuple(to.words), to.fragment].add(source.name)
    return site


def files_of(site, anchor_text=True):
    """Without anchor text, each link's words stay where they are and the link beside them is empty."""

    def line(each):
        href, text = (
            (f"{each.link.target}.html#{each.link.fragment}", " ".join(each.link.words))
            if each.link
            else ("", "")
        )
        if not anchor_text and each.field == "listing":  # it must stay one
            return f"<p>{link('http://elsewhere.example/', text)}{link(href, '')}</p>"
        ending = "" if not each.link else link(href, text) if anchor_text else text + link(href, "")
        return f"<p>{' '.join(each.words)} {ending}</p>"

    def html(each):
        body = f"<h1>{' '.join(each.top_heading)}</h1>" if each.top_heading else ""
        for section in each.sections:
            body += f"<h2 id={section.id}>{' '.join(section.heading)}</h2>" if section.id else ""
            body += "".join(map(line, section.lines))
        head = f'<meta name="description" content="{" ".join(each.description)}">' if each.description else ""
        return page(" ".join(each.sections[0].heading), body, head)

    return {f"{each.name}.html": html(each) for each in site.values()}


def laid_out(page):
    """The page's tokens, and where each link's text first stands in its line."""
    tokens, links, start = [], [], 0

    def write(words, field, section):
        depth = len(tokens) - start
        tokens.extend(Token(word, field, section, depth + n) for n, word in enumerate([*words, None]))

    def begin(address, heading, section, fields=("fragment", "heading")):
        nonlocal start
        start = len(tokens)
        write([None, *address], fields[0], section)
        write(heading, fields[1], section)

    for section in page.sections:
        if section.id:
            begin([section.id], section.heading, section.id)
        else:
            begin(page.name.split(",") if page.name != "index" else [], section.heading, "", ("url", "title"))
            if page.description:
                write(page.description, "unseen", "")
            if page.top_heading:
                begin([], page.top_heading, "")
        for line in section.lines:
            words = line.words + (line.link.words if line.link else [])
            if line.link:
                before = " ".join(words).partition(" ".join(line.link.words))[0]
                links.append((len(tokens) + len(before.split()), line.link.target))
            write(words, line.field, section.id)
    return tokens, links


class Reference:
    def __init__(self, site, index, weights):
        self.site, self.w = site, weights
        names = [page_id.removesuffix(".html") for page_id in index.ids.all()]
        self.anchor_weight = dict(zip(names, index.ranks.anchor_weight.tolist(), strict=True))
        self.prior = dict(zip(names, index.ranks.prior.tolist(), strict=True))
        self.tokens, self.links = (
            {name: laid_out(each)[part] for name, each in site.items()} for part in (0, 1)
        )

    def words(self, name, *fields):
        return [token.word for token in self.tokens[name] if token.word and token.field in fields]

    def votes(self, sources):
        exact = 0.5 + sum(self.anchor_weight[source] for source in sources)
        return 2 ** (round(32 * math.log2(1 + exact)) / 32) - 1

    def votes_by_word(self, name):
        sources = defaultdict(set)
        for (words, _), pages in self.site[name].anchors.items():
            for word in words:
                sources[word] |= pages
        return {word: self.votes(pages) for word, pages in sources.items()}

    def form(self, word, term):
        return 1 if word == term else self.w.inflection if word and stem(word) == stem(term) else 0

    def df(self, term, anchors):
        def words(name):
            return [token.word or "" for token in self.tokens[name]] + list(
                self.votes_by_word(name)
            ) * anchors

        return sum(stem(term) in map(stem, words(name)) for name in self.site)

    def link_prior(self, name):
        return self.prior[name] / (self.prior[name] + 0.1)

    def bm25(self, query, anchors, pagerank):
        def bag(name):
            linked = [word for words, _ in self.site[name].anchors for word in words] * anchors
            return list(
                map(stem, self.words(name, "title", "heading", "body", "listing", "template") + linked)
            )

        bags, scores = {name: bag(name) for name in self.site}, defaultdict(float)
        mean = sum(map(len, bags.values())) / len(bags)
        for root in map(stem, query):
            having = {name: words for name, words in bags.items() if root in words}
            idf = math.log(1 + (len(bags) - len(having) + 0.5) / (len(having) + 0.5))
            for name, words in having.items():
                tf = words.count(root)
                scores[name] += idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * len(words) / mean))
        return scores

    def tfidf(self, query, anchors, pagerank):
        weights = {
            "title": 3,
            "heading": 2,
            "url": 1,
            "body": 1,
            "listing": 0.25,
            "unseen": 0.25,
            "template": 0.02,
        }

        def vector(name):
            tf = defaultdict(float)
            for part, weight in weights.items():
                for word in self.words(name, part):
                    tf[stem(word)] += weight
            for root in {stem(word) for word in self.votes_by_word(name)} if anchors else ():
                tf[root] += 3 * max(
                    [v for word, v in self.votes_by_word(name).items() if stem(word) == root], default=0
                )
            return {word: 1 + math.log(count) if count > 1 else count for word, count in tf.items()}

        idf = {term: math.log((len(self.site) + 1) / self.df(term, anchors)) for term in query}
        scores = {}
        for name in self.site:
            own = vector(name)
            if dot := sum(own.get(stem(term), 0) * idf[term] for term in idf):
                cosine = dot / math.hypot(*own.values()) / math.hypot(*idf.values())
                scores[name] = cosine + pagerank * self.w.tfidf_link * self.link_prior(name)
        return scores

    def bm25f(self, query, anchors, pagerank):
        w, self.anchors = self.w, anchors
        self.q = q = (len(query) - 1) ** 2 / ((len(query) - 1) ** 2 + w.question_words**2)
        power = w.rarity_power + 0.6 * q
        idf = {
            term: math.log((len(self.site) + 1) / (self.df(term, anchors) + 0.5)) ** power for term in query
        }
        self.shares = {term: value / sum(idf.values()) for term, value in idf.items()}
        kept = {name: (1 - 0.9 * (1 - q) ** 16 * self.missing(name)) ** 3 for name in self.site}
        first = {
            name: kept[name] * (text + pagerank * w.link * (1 - q) ** 2 * self.link_prior(name))
            for name in self.site
            if (text := self.first_pass(name))
        }
        scores = first

        def leaders(names, count):
            return sorted(names, key=lambda name: (-scores[name], name))[:count]

        reached = [name for name in scores if self.prior[name]]
        depth = 30 + 10 * int(6 * q)
        head = set(leaders(scores, depth) + leaders(reached, depth) * pagerank)
        top = max(first[name] / kept[name] for name in head)
        scores = {name: score / top for name, score in first.items()}
        self.best_passage = best_passage = max(
            self.passage(name, each.id) for name in head for each in self.site[name].sections
        )
        unnamed = {
            name: 1 - max(self.names(name, each.id)[1] for each in self.site[name].sections) for name in head
        }
        for name in head:
            section = max(self.section(name, each.id, best_passage) for each in self.site[name].sections)
            scores[name] += kept[name] * (section + w.opening * q * self.opening(name))
        leading = max(scores[name] for name in head)
        for name in head if anchors else ():
            context = max(self.context(source, name) * self.credit(source) for source in head)
            scores[name] += w.context * (1 + 2 * q) * context * unnamed[name] * scores[name] / leading
        if pagerank:
            self.hold_back(scores, head, reached, kept)
        return scores

    def hold_back(self, scores, head, reached, kept):
        def is_about(name):
            if kept[name] < 0.95:
                return False
            ids = [each.id for each in self.site[name].sections]
            named = max(max(self.names(name, id)) for id in ids) >= 0.25
            is_mostly_reached = 2 * sum(map(bool, self.prior.values())) > len(self.site)
            best = max(ids, key=lambda id: self.section(name, id, self.best_passage))
            close = self.proximity([token for token in self.tokens[name] if token.section == best])
            answers = max(self.passage(name, id) for id in ids) >= 0.7 - self.q**0.5 / 2
            is_close = not self.q or close >= 0.7 * (1 - self.q) ** 3
            return named or (is_mostly_reached and answers and is_close)

        ceiling = min(
            [scores[name] for name in head.intersection(reached) if is_about(name)], default=math.inf
        )
        top = max([scores[name] for name in head.difference(reached)], default=0)
        for name in set(scores).difference(reached) if top >= ceiling else ():
            scores[name] *= 0.99 * ceiling / top

    def credit(self, name):
        return self.anchor_weight[name] / (self.anchor_weight[name] + 0.005)

    def first_pass(self, name):
        w, score, called = self.w, 0, {}
        fields = {
            "title": w.title,
            "heading": 1,
            "url": w.url,
            "body": 1,
            "listing": w.listing,
            "unseen": w.listing,
            "template": 0.01,
        }
        for term, share in self.shares.items():
            own = 0
            for part, weight in fields.items():
                words = self.words(name, part)
                if count := sum(self.form(word, term) for word in words):
                    own += weight * count / (1 - w.b + w.b * len(words) / self.mean_length(part))
            votes = [self.form(word, term) * votes for word, votes in self.votes_by_word(name).items()]
            called[term] = self.anchors * max(votes, default=0)
            tf = own * 60 / (own + 60) + w.anchor * called[term]
            score += share * tf / (tf + w.k1)
        agreed = (min(called.values()) / 5.5) ** 4
        return score + w.consensus * agreed / (agreed + 1)

    def mean_length(self, part):
        means = vars(self).setdefault("_means", {})
        if part not in means:
            means[part] = max(sum(len(self.words(name, part)) for name in self.site) / len(self.site), 1)
        return means[part]

    def saturated(self, weighted_words, half=0.5):
        total = 0
        for term, share in self.shares.items():
            tf = sum(weight * self.form(word, term) for word, weight in weighted_words)
            total += share * tf / (tf + half)
        return total

    def missing(self, name):
        words = [token.word for token in self.tokens[name] if token.field != "fragment"]
        words += list(self.votes_by_word(name)) * self.anchors
        return sum(
            share for term, share in self.shares.items() if not any(self.form(word, term) for word in words)
        )

    def section(self, name, id, best_passage):
        w, own = self.w, [token for token in self.tokens[name] if token.section == id]
        prose = {"body": 1, "listing": w.listing, "unseen": w.listing, "template": 0.01}
        counted = [(t.word, prose[t.field] * 100 / (100 + t.depth) if t.field in prose else 3) for t in own]
        own_name, link_name = self.names(name, id)
        return (
            w.whole_name * own_name
            + w.whole_anchor * link_name
            + w.section * (1 - self.q) * self.saturated(counted, 1.5)
            + w.passage * self.q * self.passage(name, id) / best_passage
            + w.proximity * self.proximity(own)
        )

    def names(self, name, id):
        own, ids = (
            [t for t in self.tokens[name] if t.section == id],
            [each.id for each in self.site[name].sections],
        )
        names = [
            [t.word for t in own if t.word and t.field == part] for part in ("title", "heading", "fragment")
        ]
        link_names = [
            self.likeness(words) * self.votes(sources) / (self.votes(sources) + 0.2)
            for (words, fragment), sources in self.site[name].anchors.items()
            if self.anchors and (fragment if fragment in ids else "") == id
        ]
        return max(self.likeness(words) if words else 0 for words in names), max(link_names, default=0)

    def likeness(self, words):
        forms = {term: max(self.form(word, term) for word in words) for term in self.shares}
        had = sum(share for term, share in self.shares.items() if forms[term])
        matched = sum(any(self.form(word, term) for term in self.shares) for word in words) / len(words)
        return had**2 * sum(share * forms[term] for term, share in self.shares.items()) * matched**0.7

    def passage(self, name, id):
        own = [(place, token) for place, token in enumerate(self.tokens[name]) if token.section == id]
        names = self.words(name, "title") + [token.word for _, token in own if token.field == "heading"]
        passages = defaultdict(list)
        for place, token in own:
            if token.field in ("title", "heading", "body") and self.saturated([(token.word, 1)]):
                passages[place - token.depth % 70] += [token.word] * (token.field == "body")
        return max(
            [self.saturated([(word, 1) for word in names + words]) for words in passages.values()], default=0
        )

    def opening(self, name):
        tokens = enumerate(self.tokens[name])
        return self.saturated(
            [(t.word, math.exp(-place / 33)) for place, t in tokens if t.field in ("heading", "body")]
        )

    def proximity(self, tokens):
        terms = list(self.shares)
        matches = [
            (place, number)
            for place, token in enumerate(tokens)
            for number, term in enumerate(terms)
            if token.field in ("title", "heading", "body") and self.form(token.word, term)
        ]
        near = []
        for (here, first), (there, second) in pairwise(matches):
            distance = there - here + (second < first)
            if first != second and distance <= 6:
                near += [(terms[first], 1 / distance**2), (terms[second], 1 / distance**2)]
        return self.saturated(near, 0.1)

    def context(self, source, target):
        tokens, scores = self.tokens[source], [0]
        listed = [place for place, _ in self.links[source] if tokens[place].field == "listing"]
        for place in (place for place, name in self.links[source] if name == target):
            window = range(place - 15, place + 15)
            if place in listed:
                window = range(place, min([place + 30, *(other for other in listed if other > place)]))
            unit = place - tokens[place].depth
            around = [n for n, token in enumerate(tokens) if n in window and n - token.depth == unit]
            middle = around[len(around) // 2]
            words = [n for n in around if tokens[n].field in ("heading", "body", "listing")]
            scores.append(self.saturated([(tokens[n].word, 4 / (4 + abs(n - middle))) for n in words]))
        return max(scores)
