"""The parts that a score is the sum of, and what each means in plain words."""

from enum import Enum


class Signal(Enum):
    """Each has a name, the kind of evidence that it rests on, and a definition."""

    TEXT = "text", "text", "How often the page has this word, for its length. Its title counts most."
    ANCHORS = "anchors", "anchors", "What links to the page add by using this word."
    CONSENSUS = "anchor consensus", "anchors", "Many trusted pages link to it with all the query's words."
    PRIOR = "links", "pagerank", "How much trust reaches the page along links, whatever the query."
    NAME = "name", "text", "Its title, or a section's heading or id, is the query or nearly so."
    LINK_NAME = "link name", "anchors", "The whole text of a link to it is the query or nearly so."
    SECTION = "section", "text", "One section has the query's words, in its heading or early on."
    PASSAGE = "passage", "text", "One short passage has the query's words, above all the rare ones."
    PROXIMITY = "proximity", "text", "The query's words stand close together."
    OPENING = "opening", "text", "The page opens with the query's words."
    CONTEXT = "link context", "anchors", "The words around a link to it are those of the query."
    MEANING = "meaning", "semantic", "Its best passage means what the query does, in whatever words."
    MEANING_OPENING = (
        "meaning of opening",
        "semantic",
        "The passage that it opens with is near the query in meaning.",
    )
    MEANING_CONTEXT = "meaning around links", "semantic", "Passages that mean what the query does link to it."
    MEANING_NAME = "meaning by link name", "semantic", "Links name it as the query, so it counts as nearer."
    UNREAD = "place kept", "semantic", "The model does not read this page, so it keeps its place by words."
    SOURCE = "named source", "text", "A word of the query names the source that the page is from."
    RECENT = "recency", "text", "Newer pages gain a little, or much if the query asks for the latest."
    UNREACHED = "out of reach", "pagerank", "No trusted page leads here, so it stays below those that answer."

    __hash__ = object.__hash__  # that of `Enum` is written in Python, and every search hashes dozens

    def __init__(self, label: str, kind: str, meaning: str) -> None:
        self.label, self.kind, self.meaning = label, kind, meaning
