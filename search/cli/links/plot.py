"""A picture of the graph: its degree distribution, and a map of its top pages."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from crawler.base.arrays import Array
from search.cli.links.layout import shortened
from search.links.degrees import in_degree_distribution
from search.links.named import NamedGraph, leaders

MAPPED = 20  # pages
_LABEL_WIDTH = 32
_BLUE, _ORANGE, _GREY = "#1f5fa8", "#e08a1e", "#c9ccd1"


def draw(graph: NamedGraph, path: Path) -> None:
    """The file's suffix chooses the format."""
    figure = Figure(figsize=(14, 6), dpi=110, layout="constrained")
    halves = figure.add_gridspec(1, 2, width_ratios=(2, 3))
    distribution, top = (figure.add_subfigure(halves[half]).add_subplot() for half in (0, 1))
    _draw_distribution(distribution, graph)
    _draw_map(top, graph)
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing"
        )  # a box in a label is no reason for a stack trace
        figure.savefig(path)


def _draw_distribution(axes: Axes, graph: NamedGraph) -> None:
    axes.set(title="Degree distribution", xlabel="links, k", ylabel="pages with k links or more")
    if not len(graph.targets):
        axes.text(0.5, 0.5, "no links", ha="center")
        return
    for name, degrees, colour in (
        ("out-degree", graph.out_degree, _ORANGE),
        ("in-degree", graph.in_degree, _BLUE),
    ):
        values, pages = np.unique(degrees[degrees > 0], return_counts=True)
        axes.loglog(values, pages[::-1].cumsum()[::-1], "o", markersize=4, color=colour, label=name)
    if law := in_degree_distribution(graph).fit:
        tail = np.geomspace(law.cutoff, graph.in_degree.max())
        label = f"power law of in-degree: exponent {law.exponent:.2f}, from k = {law.cutoff}"
        axes.loglog(tail, law.pages_from(tail), "--", color="black", linewidth=1, label=label)
    axes.set(xlim=(0.8, max(axes.get_xlim()[1], 11)), ylim=(0.7, max(2 * graph.size, 11)))
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axis.set_minor_formatter(NullFormatter())
    axes.grid(color=_GREY, linewidth=0.5)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), frameon=False)


def _draw_map(axes: Axes, graph: NamedGraph) -> None:
    """On a ring: the top pages of a site link to one another so densely that a spring layout is a knot."""
    pages = np.array(leaders(graph.pagerank, MAPPED), np.int64)
    menus = "; grey links are in menus" * bool(graph.in_menu.any())
    axes.set(
        title=f"Top pages, clockwise by PageRank (shown as area){menus}", xlim=(-2.3, 2.3), ylim=(-1.2, 1.2)
    )
    axes.set_axis_off()
    if not len(pages):
        return
    angles = (np.arange(len(pages)) + 0.5) * 2 * np.pi / len(pages)
    # Evenly spaced in height on each side, so that no two labels meet.
    heights = 1 - 2 * np.minimum(angles, 2 * np.pi - angles) / np.pi
    spots = np.column_stack([np.copysign(np.sqrt(1 - heights**2), np.sin(angles)), heights])
    areas = 500 * graph.pagerank[pages] / graph.pagerank[pages[0]]
    _draw_links(axes, graph, pages, spots, np.sqrt(areas) / 2)
    axes.scatter(spots[:, 0], spots[:, 1], areas, _ORANGE, edgecolors="white", zorder=3)
    for page, (x, y), area in zip(pages.tolist(), spots.tolist(), areas.tolist(), strict=True):
        axes.annotate(
            shortened(graph.ids[page], _LABEL_WIDTH),
            (x, y),
            (np.copysign(area**0.5 / 2 + 4, x), 0),
            textcoords="offset points",
            ha="left" if x >= 0 else "right",
            va="center",
            fontsize=9,
            parse_math=False,
        )


def _draw_links(axes: Axes, graph: NamedGraph, pages: Array, spots: Array, radii: Array) -> None:
    place = np.full(graph.size, -1)
    place[pages] = np.arange(len(pages))
    for edge in np.flatnonzero((place[graph.sources] >= 0) & (place[graph.targets] >= 0)).tolist():
        source, target, in_menu = place[graph.sources[edge]], place[graph.targets[edge]], graph.in_menu[edge]
        arrow = FancyArrowPatch(
            tuple(spots[source]),
            tuple(spots[target]),
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.08",
            mutation_scale=9,
            shrinkA=radii[source],
            shrinkB=radii[target] + 1,
            color=_GREY if in_menu else _BLUE,
            linewidth=0.7,
            zorder=1 if in_menu else 2,
        )
        axes.add_patch(arrow)
