"""The ranking formula of docs/ranking.md, written as plainly as it can be, for generated sites.

It shares no code with the scorer. Only trust, which has tests of its own, is taken from the index.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from helpers import link, page

STEMS = "oak elm fir yew fig gum oat yam pear plum".split()
WORDS = [*STEMS, "oaks", "elms", "figs"]


def stem(word):
    return word.removesuffix("s")


@dataclass
class Section:
    id: str
    heading: list
    lines: list  # of (words, link), where a link is None or (target, fragment, words)

    def body(self):
        return [words + (to[2] if to else []) for words, to in self.lines]


@dataclass
class Page:
    name: str
    sections: list  # the first has the title as its heading
    anchors: dict = field(default_factory=lambda: defaultdict(set))  # (words, fragment) -> sources


def random_site(chance, size):
    def words(least, most):
        return chance.choices(WORDS, weights=range(len(WORDS), 0, -1), k=chance.randint(least, most))

    def line():
        target = chance.choice(names), chance.choice(["", "", "x", "y"]), words(1, 3)
        return words(6, 14), target if chance.random() < 0.6 else None

    names = ["index", *(f"{number:02}" for number in range(1, size))]
    site = {}
    for name in names:
        ids = ["", *chance.sample(["x", "y", "z"], chance.randint(0, 3))]
        site[name] = Page(
            name, [Section(id, words(1, 4), [line() for _ in range(chance.randint(1, 3))]) for id in ids]
        )
    for source in site.values():
        for _, to in (line for section in source.sections for line in section.lines):
            if to and to[0] != source.name:
                site[to[0]].anchors[tuple(to[2]), to[1]].add(source.name)
    return site


def files_of(site, anchor_text=True):
    """Without anchor text, each link's words stay where they are and the link beside them is empty."""

    def line(words, to):
        href, text = (f"{to[0]}.html#{to[1]}", " ".join(to[2])) if to else ("", "")
        ending = "" if not to else link(href, text) if anchor_text else text + link(href, "")
        return f"<p>{' '.join(words)} {ending}</p>"

    def section(each):
        heading = f"<h2 id={each.id}>{' '.join(each.heading)}</h2>" if each.id else ""
        return heading + "".join(line(*parts) for parts in each.lines)

    return {
        f"{each.name}.html": page(" ".join(each.sections[0].heading), "".join(map(section, each.sections)))
        for each in site.values()
    }


class Reference:
    def __init__(self, site, index, weights):
        self.site, self.w = site, weights
        names = [page_id.removesuffix(".html") for page_id in index.ids.all()]
        self.voice, self.standing, self.trust = (
            dict(zip(names, getattr(index.ranks, column).tolist(), strict=True))
            for column in ("anchor_weight", "prior", "trust")
        )

    def fields(self, page):
        return {
            "title": page.sections[0].heading,
            "heading": [word for section in page.sections[1:] for word in section.heading],
            "body": [word for section in page.sections for line in section.body() for word in line],
        }

    def votes(self, sources):
        exact = 0.5 + sum(self.voice[source] for source in sources)
        return 2 ** (round(32 * math.log2(1 + exact)) / 32) - 1

    def votes_by_word(self, page):
        sources = defaultdict(set)
        for (words, _), pages in page.anchors.items():
            for word in words:
                sources[word] |= pages
        return {word: self.votes(pages) for word, pages in sources.items()}

    def form(self, word, term):
        return 1 if word == term else self.w.inflection if stem(word) == stem(term) else 0

    def pages_with(self, term, anchors):
        def words(page):
            return [word for words in self.fields(page).values() for word in words] + list(
                self.votes_by_word(page)
            ) * anchors

        return [page.name for page in self.site.values() if stem(term) in map(stem, words(page))]

    def link_score(self, name, bound):
        return bound * self.standing[name] / (self.standing[name] + self.w.link_standing)

    def tfidf(self, query, anchors, pagerank):
        def vector(page):
            tf = defaultdict(float, {page.name: 1} if page.name != "index" else {})  # its URL
            for name, weight in ("title", 3), ("heading", 2), ("body", 1):
                for word in self.fields(page)[name]:
                    tf[stem(word)] += weight
            for root in STEMS * anchors:
                tf[root] += 3 * max(
                    [votes for word, votes in self.votes_by_word(page).items() if stem(word) == root],
                    default=0,
                )
            tf.update({section.id: 0 for section in page.sections})
            return {word: 1 + math.log(count) if count > 1 else count for word, count in tf.items()}

        found = {term: pages for term in query if (pages := self.pages_with(term, anchors))}
        idf = {term: math.log((len(self.site) + 1) / len(pages)) for term, pages in found.items()}
        scores = {}
        for name in set().union(*found.values()):
            weights = vector(self.site[name])
            dot = sum(weights.get(stem(term), 0) * idf[term] for term in idf)
            cosine = dot / math.hypot(*weights.values()) / math.hypot(*idf.values())
            scores[name] = cosine + pagerank * self.link_score(name, self.w.tfidf_link)
        return scores

    def bm25f(self, query, anchors, pagerank):
        found = {term: pages for term in query if (pages := self.pages_with(term, anchors))}
        idf = {
            term: math.log((len(self.site) + 1) / (len(pages) + 0.5)) ** self.w.rarity_power
            for term, pages in found.items()
        }
        shares = {term: value / sum(idf.values()) for term, value in idf.items()}
        scores = {
            name: self.page_score(self.site[name], shares, anchors)
            + pagerank * self.link_score(name, self.w.link)
            for name in set().union(*found.values())
        }

        def leaders(count):
            return sorted(scores, key=lambda name: (-scores[name], name))[:count]

        head = leaders(30)
        for name in head:
            page = self.site[name]
            scores[name] += max(
                self.section_score(page, section, shares, anchors) for section in page.sections
            )
        before, citing = dict(scores), leaders(10)
        for name in head * pagerank:
            linking = {source for sources in self.site[name].anchors.values() for source in sources}
            top = before[citing[0]]
            received = sum(
                (before[source] / top) ** 3 for source in citing if source in linking and self.trust[source]
            )
            scores[name] += self.w.cited * top * received / (received + 1)
        return scores

    def page_score(self, page, shares, anchors):
        w, score, called = self.w, 0, {}
        for term, share in shares.items():
            own = 0
            for name, words in self.fields(page).items():
                mean = max(
                    sum(len(self.fields(other)[name]) for other in self.site.values()) / len(self.site), 1
                )
                b = w.body_b if name == "body" else w.name_b
                own += (
                    getattr(w, name)
                    * sum(self.form(word, term) for word in words)
                    / (1 - b + b * max(len(words), 1) / mean)
                )
            called[term] = anchors * max(
                [self.form(word, term) * votes for word, votes in self.votes_by_word(page).items()], default=0
            )
            tf = own * w.text_ceiling / (own + w.text_ceiling) + w.anchor * called[term]
            score += share * (tf / (tf + w.k1) + w.presence * tf / (tf + 0.1))
        agreed = (min(called.values()) / w.consensus_votes) ** 4
        return score + w.consensus * agreed / (agreed + 1)

    def section_score(self, page, section, shares, anchors):
        w, is_lead = self.w, section is page.sections[0]
        body = [word for line in section.body() for word in line]
        lengths = [sum(map(len, each.body())) for other in self.site.values() for each in other.sections]
        stretch = 1 - w.section_b + w.section_b * len(body) / (sum(lengths) / len(lengths))
        score, name = (
            0,
            (w.whole_title if is_lead else w.whole_heading) * self.likeness(section.heading, shares),
        )
        ids = [each.id for each in page.sections]
        rewards = [
            w.whole_anchor
            * (votes := self.votes(sources))
            / (votes + w.whole_anchor_votes)
            * self.likeness(words, shares)
            for (words, fragment), sources in page.anchors.items()
            if anchors and (fragment if fragment in ids else "") == section.id
        ]
        near = self.closeness(
            [word for line in [section.heading, *section.body()] for word in [*line, "\n"]], list(shares)
        )
        for term, share in shares.items():
            tf = w.section_heading * sum(self.form(word, term) for word in section.heading)
            tf += w.body * sum(self.form(word, term) for word in body) / stretch
            score += share * (
                w.section * tf / (tf + w.section_k1)
                + w.proximity * near[term] / (near[term] + w.proximity_k1)
            )
        return score + (sum if is_lead else max)([name, max(rewards, default=0)])

    def likeness(self, words, shares):
        forms = {term: max(self.form(word, term) for word in words) for term in shares}
        had = sum(share for term, share in shares.items() if forms[term])
        matched = sum(any(self.form(word, term) for term in shares) for word in words) / len(words)
        weighted = sum(share * forms[term] for term, share in shares.items())
        return had ** (self.w.query_share_power - 1) * weighted * matched**self.w.name_share_power

    def closeness(self, words, terms):
        near = dict.fromkeys(terms, 0)
        matches = [
            (place, number)
            for place, word in enumerate(words)
            for number, term in enumerate(terms)
            if self.form(word, term)
        ]
        for (here, first), (there, second) in pairwise(matches):
            distance = there - here + (second < first)
            if first != second and distance <= 6:
                near[terms[first]] += 1 / distance**2
                near[terms[second]] += 1 / distance**2
        return near
