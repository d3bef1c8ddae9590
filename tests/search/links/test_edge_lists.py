from pathlib import Path

import pytest
from graphs import edge_file
from helpers import inlink

from crawler.base.errors import InlinkError
from search.links import NamedGraph


def read(content):
    """The links, and the pages that have none."""
    graph = NamedGraph.of_edge_list(edge_file(content))
    links = {(graph.ids[a], graph.ids[b]) for a, b in zip(graph.sources, graph.targets, strict=True)}
    return links, set(graph.ids).difference(*links)


@pytest.mark.parametrize(
    "content",
    [
        "a,b\nb,c\nd",
        "a\tb\r\nb\tc\r\nd\t\r\n",
        "a;b\rb;c\rd;\r",
        "  a   b\n\tb c \nd\n",
        "a , b\nb ,c,,\n,,\nd,\n",
        '"a" , "b"\n"b","c"\n"d",""\n',
        '"a" "b"\nb "c"\n"d"\n',
        "a,b\nb c\nd\n",
        "a\tb\nb;c\nd\n",
        "# a comment\n\na,b  # another\n\t# one more\n% and this\nb,c\nd\n",
        "Source,Target\na,b\nb,c\nd\n",
        "source,target\na b\nb c\nd\n",
        "Links of my site\n\nfrom;to\na;b\nb;c\nd\n",
        "target,source\nb,a\nc,b\n,d\n",
        "Type,Source,Destination,Anchor\nlink,a,b,x\nlink,b,c,y\n,d\n",
        "sep=;\na;b\nb;c\nd\n",
        "```csv\na,b\nb,c\nd\n```\n",
        "a,b\na,b\nb,c\nd,d\n",
        "a,b\nb,c\nd\n".encode("utf-8-sig"),
        "a\tb\nb\tc\nd\n".encode("utf-16"),
    ],
)
def test_every_spelling_of_a_list_reads_alike(content):
    assert read(content) == ({("a", "b"), ("b", "c")}, {"d"})


@pytest.mark.parametrize(
    ("content", "links", "alone"),
    [
        ("New York,Rome\nSan Marino\n", {("New York", "Rome")}, {"San Marino"}),
        ('"Smith, J","the ""Ark"""\n', {("Smith, J", 'the "Ark"')}, set()),
        ("Smith, J\tJones, K\n", {("Smith, J", "Jones, K")}, set()),
        ("a b\nb a\na,1 b,2\n", {("a", "b"), ("b", "a"), ("a,1", "b,2")}, set()),
        ("Smith, J;Jones, K\n", {("Smith, J", "Jones, K")}, set()),
        ('a#top,"b # c"\n"#d"\n', {("a#top", "b # c")}, {"#d"}),
        ("a,b\nsource,target\n", {("a", "b"), ("source", "target")}, set()),
        ("cafe\u0301,a\xa0b\ncafé,a b\n", {("café", "a b")}, set()),
        ("source,target\n", set(), set()),
    ],
)
def test_names_keep_their_punctuation(content, links, alone):
    assert read(content) == (links, alone)


@pytest.mark.parametrize(
    ("name", "separator"), [("{}", " "), ("{}", ","), ("Page {}", "\t"), ("Page {}", ";")]
)
def test_a_list_may_name_its_pages_first(name, separator):
    pages = [name.format(number) for number in range(3000)]
    links = {(page, pages[0]) for page in pages[1:300]}
    assert read("\n".join([*pages, *map(separator.join, links)])) == (links, set(pages[300:]))


def test_pages_are_in_natural_order_and_the_first_named_is_the_entry():
    graph = NamedGraph.of_edge_list(edge_file("p10,p2\np2,p1\n"))
    assert (graph.ids, graph.entries.tolist()) == (["p1", "p2", "p10"], [2])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n\nb,c,0.5\n", "line 3: found 3 columns"),
        ("a,b,1\nb,c,2\n", "line 1: found 3 columns"),
        ("a b 1\nb c 2\n", "line 1: found 3 columns"),
        ("a;b;1\nb;c;2\n", "line 1: found 3 columns"),
        ('a,b\n"c,d\n', "line 2: a quote"),
        ("a,b\n,c\n", "line 2: the source is missing"),
        ("a\tb\n\tc\n", "line 2: the source is missing"),
        ("a,b\nx y,a\na b\n", "line 3: a b may be a page or a link"),
        ("a,b\na b 1\n", "line 2: a b 1 may be a page or a link"),
        ("1,2\n3 4 0.5\n", "line 2: 3 4 0.5 may be a page or a link"),
        ("a\na->b\n", "line 2: -> does not part two names"),
        ("a|b\n", r"line 1: \| does not part two names"),
        (b"PK\3\4\0\0", "not a text file"),
    ],
)
def test_a_line_that_cannot_be_read_is_named(content, message):
    with pytest.raises(InlinkError, match=message):
        read(content)


def test_a_missing_file_is_named():
    with pytest.raises(InlinkError, match="cannot read nowhere"):
        NamedGraph.of_edge_list(Path("nowhere"))


def test_likely_slips_get_a_warning():
    warnings = inlink("hits", "--edges", edge_file("My own links\nHome,a\na,home\n")).stderr
    assert "Home and home count as two pages" in warnings
    assert "My own links counts as a page" in warnings
