"""The graph report and the page report, as text."""

from collections.abc import Sequence

from crawler.base.wording import and_more, counted
from ranking.measures.ties import SmallWorld
from search.cli.links.layout import heading, page_table, say, score, shortened
from search.cli.terminal import columns, fit, plain, table, tell, width
from search.links.broken import BrokenLink
from search.links.degrees import Distribution
from search.links.neighbours import Neighbour, Neighbourhood
from search.links.report import ClickDepth, GraphReport, Listing, Position, Undirected

_DEPTHS = 12  # shown one by one
_SOURCES = 3  # of a broken link; --broken has all
_BAR = 40


def show_report(report: GraphReport) -> None:
    menus = f", {report.menu_edges:,} of them made only by menus" if report.menu_edges else ""
    say(f"{counted(report.pages, 'page')} and {counted(report.edges, 'edge')}{menus}.")
    if not report.pages:
        return
    for name, degrees in ("In-degree", report.in_degree), ("Out-degree", report.out_degree):
        heading(f"{name}: mean {degrees.mean:,.1f}, median {degrees.median:,g}")
        _table(("links", "page"), [(f"{page.value:,}", page.id) for page in degrees.highest])
    _show_distribution(report.distribution)
    _show_pages("Dead ends (no links out)", report.dead_ends)
    _show_pages("Orphans (no links in)", report.orphans)
    heading(f"Broken links: {counted(report.broken_links.count, 'missing target')}")
    for broken in report.broken_links.first:
        print("  " + shortened(broken.target, columns() - 2))
        _list(
            [f"from {shortened(id, columns() - 9)}" for id in broken.sources.first[:_SOURCES]],
            broken.sources.count,
            4,
        )
    _list([], report.broken_links.count - len(report.broken_links.first))
    say("`inlink graph --broken` lists them all, and links to missing #fragments too.", 2)
    heading(f"Strongly connected components: {report.strong_components.count:,}")
    groups = [part for part in report.strong_components.first if part.pages > 1]
    _table(("pages", "its top page"), [(f"{part.pages:,}", part.id) for part in groups])
    if len(groups) < len(report.strong_components.first):
        say(f"Single pages that are in no cycle: {report.strong_components.count - len(groups):,}", 2)
    _show_depth(report.click_depth)
    between = report.betweenness
    sample = f" (an estimate, from {between.starting_points:,} starting pages)" if between.is_estimate else ""
    heading(f"Betweenness{sample}")
    say(
        "A page's share of the shortest paths between other pages"
        if between.highest
        else "No page lies between two others.",
        2,
    )
    _table(("share", "page"), [(score(page.value), page.id) for page in between.highest])
    _show_undirected(report.undirected)


def _show_distribution(distribution: Distribution) -> None:
    heading("In-degree distribution")
    bins = [0] * (distribution.degrees[-1].bit_length() + 1)
    for degree, pages in zip(distribution.degrees, distribution.pages, strict=True):
        bins[degree.bit_length()] += pages
    _bars("links", [f"{2 ** (n - 1):,}-{2**n - 1:,}" if n > 1 else str(n) for n in range(len(bins))], bins)
    if law := distribution.fit:
        say(f"Power law: exponent {law.exponent:.2f} ± {law.error:.2f}, cut-off {law.cutoff:,}.", 2)
        tail = f"{counted(law.tail, 'page')} with {counted(law.cutoff, 'link')} or more"
        say(f"It fits the {tail} to within {law.distance:.3f} (KS distance).", 2)
    else:
        say("There are too few pages or different degrees to fit a power law.", 2)


def _show_depth(depth: ClickDepth | None) -> None:
    if not depth:
        heading("Click depth: no entry page is known; name one with --entry PAGE")
        return
    entries = depth.entries
    alone = entries.count == len(entries.first) == 1
    start = shortened(entries.first[0], columns() - 17) if alone else counted(entries.count, "entry page")
    heading(f"Click depth from {start}")
    labels, levels = list(map(str, range(len(depth.pages)))), depth.pages
    if len(levels) > _DEPTHS + 1:
        labels, levels = (
            [*labels[:_DEPTHS], f"{_DEPTHS}-{labels[-1]}"],
            [*levels[:_DEPTHS], sum(levels[_DEPTHS:])],
        )
    _bars("clicks", labels, levels)
    _show_pages("Out of reach from there", depth.unreachable)


def _show_undirected(measures: Undirected) -> None:
    heading("The measures below ignore direction")
    say("Two pages have a tie if either links to the other.", 2)
    say(f"{counted(measures.ties, 'tie')}, in {counted(measures.components, 'connected part')}.", 2)
    average, overall = f"{measures.average_clustering:.3f}", f"{measures.transitivity:.3f}"
    say(f"Clustering: {average} for the average page, {overall} over all pairs of neighbours.", 2)
    if measures.small_world:
        _show_small_world(measures.small_world)
    bridges, weak = measures.bridges, measures.local_bridges
    heading(f"Bridges (the only way between their ends): {bridges.count:,}")
    _list([_pair(*ends) for ends in bridges.first], bridges.count)
    heading(f"Local bridges, or weak ties (their ends share no neighbour): {weak.count:,}")
    others = weak.count - bridges.count
    if bridges.count:
        say("Every bridge is one. The others:" if others else "Every bridge is one; there are no others.", 2)
    _list([_pair(*ends) for ends in weak.first[:others]], others)


def _show_small_world(world: SmallWorld) -> None:
    heading(f"Small world: {'yes' if world.is_small_world else 'no'}")
    label = "average distance" + " (an estimate)" * world.is_estimate
    rows = [
        ("", f"largest part ({counted(world.pages, 'page')})", "random graph"),
        ("clustering", f"{world.clustering:.3f}", f"{world.random_clustering:.3f}"),
        (label, f"{world.average_distance:.2f}", f"{world.random_distance:.2f}"),
    ]
    header, *body = ((f"  {name}", *cells) for name, *cells in rows)
    print(table(header, body, text_columns=[0]))


def show_broken(links: Sequence[BrokenLink]) -> None:
    """A whole line for each, however long, so that the list can be searched and sorted."""
    for link in links:
        print(plain(f'{link.page}: "{link.text}" -> {link.target} (no such {link.missing})'))
    pages = counted(len({link.page for link in links}), "page")
    tell(f"{counted(len(links), 'broken link')} on {pages}." if links else "No broken links.")


def show_page(page: Neighbourhood, position: Position, pages: int) -> None:
    say(page.id)
    if page.url:
        print(f"  {fit(page.title, columns() - 2).rstrip()}\n  {plain(page.url)}")
    facts = [
        ("PageRank", f"{score(page.pagerank)}, number {page.rank:,} of {pages:,}"),
        *([] if page.trust is None else [("Trust", score(page.trust))]),
        ("Click depth", "no entry page leads here" if position.click_depth is None else position.click_depth),
        ("Strong component", counted(position.strong_component, "page")),
        ("Betweenness", score(position.betweenness) + " (an estimate)" * position.betweenness_is_estimate),
        ("Clustering", f"{position.clustering:.3f} (ignores direction)"),
    ]
    print("\n" + "\n".join(f"{name:<18}{value}" for name, value in facts))
    if page.anchors:
        heading("What other pages call it")
        _table(
            ("pages", "anchor text"),
            [(f"{text.pages:,}", fit(text.text, columns() - 12)) for text in page.anchors],
        )
    _show_neighbours(f"Linked from {counted(page.in_degree, 'page')}", page.linked_from, page.in_degree)
    _show_neighbours(f"Links to {counted(page.out_degree, 'page')}", page.links_to, page.out_degree)
    if position.broken_links.count:
        _show_pages("Broken links", position.broken_links)


def _show_neighbours(title: str, neighbours: list[Neighbour], count: int) -> None:
    heading(title)
    for other in neighbours:
        print("  " + shortened(other.id, columns() - 9) + " (menu)" * other.in_menu)
        if other.words:
            print("    " + fit(", ".join(f"“{text}”" for text in other.words), columns() - 4).rstrip())
    _list([], count - len(neighbours))


def _show_pages(title: str, pages: Listing[str]) -> None:
    heading(f"{title}: {pages.count:,}")
    _list([shortened(id, columns() - 2) for id in pages.first], pages.count)


def _pair(one: str, other: str) -> str:
    room = columns() - 5
    one = shortened(one, max(room // 2, room - width(other)))
    return f"{one} — {shortened(other, room - width(one))}"


def _list(lines: list[str], count: int, indent: int = 2) -> None:
    for line in filter(None, [*lines, and_more(len(lines), count)]):
        print(" " * indent + line)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        print(page_table(header, rows, indent=2))


def _bars(name: str, labels: list[str], pages: list[int]) -> None:
    longest = min(_BAR, columns() - 30)
    bars = ["#" * -(-count * longest // max(pages)) for count in pages]
    _table((name, "pages", ""), list(zip(labels, (f"{count:,}" for count in pages), bars, strict=True)))
