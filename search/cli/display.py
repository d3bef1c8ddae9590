"""Results and comparisons as a terminal shows them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawler.base.wording import counted, some_of
from search.cli.terminal import columns, fit, line_spans, plain, styled, tell, width, wrapped
from search.query.parser import MAX_CHARACTERS, MAX_WORDS
from search.results import AnchorEvidence, ContextEvidence, Explanation, Hit, Results

if TYPE_CHECKING:
    from search.comparison import Comparison, Move

_INDENT = 4
_MOVES_EXPLAINED = 5
_AS_TYPED = "--no-correct"


def show_results(results: Results, as_typed: str = _AS_TYPED) -> None:
    """`as_typed` is how the user would decline a correction."""
    _show_notes(results, as_typed)
    for hit in results.hits:
        print("\n".join(_hit_lines(hit)), end="\n\n")
    if definitions := list(_definitions(results)):
        print(styled("\n".join(definitions), "dim"), end="\n\n")
    total = f"{'about ' * results.total_is_estimate}{counted(results.total, 'page')}"
    if results.hits:
        print(styled(f"{results.hits[0].rank}-{results.hits[-1].rank} of {total}", "dim"))
    else:
        print(f"No more hits among {total}." if results.total else _no_match(results))


def _no_match(results: Results) -> str:
    if results.unmatched_filters:
        return f"No page of the index passes the filter {plain(' or '.join(results.unmatched_filters))}"
    return f"No page matches {plain(results.corrected or results.query)}"


def _show_notes(results: Results, as_typed: str) -> None:
    if results.corrected:
        print(
            f"Showing results for {styled(plain(results.corrected), 'bold')} ({as_typed} searches as typed)\n"
        )
    if results.unmatched_filters and results.total:
        print(f"{_no_match(results)}\n")
    if results.truncated:
        print(f"Only the query's first {MAX_WORDS} words, within {MAX_CHARACTERS:,} characters, were used.\n")


def show_lines(results: Results) -> None:
    """For programs such as fzf: nothing but a line for each hit, with tabs between its fields."""
    if results.corrected:
        tell(f"Showing results for {results.corrected}")
    for hit in results.hits:
        print("\t".join(map(plain, (hit.reference, _name(hit), hit.url, hit.snippet))))


def _name(hit: Hit, room: int | None = None) -> str:
    """The title and the section. Where there is no room for both, the title gives way."""
    title, section = plain(hit.title), plain(hit.section)
    if section in (title if room is None else fit(title, room)):
        return title
    if room is not None:
        title = fit(title, max(room - width(f" › {section}"), room // 4)).rstrip()
    return f"{title} › {section}"


def _hit_lines(hit: Hit) -> Iterator[str]:
    margin, room = " " * _INDENT, columns() - _INDENT
    name = fit(_name(hit, room - 7), room - 7)
    yield f"{hit.rank:>2}. {styled(name, 'bold')} {styled(f'{hit.score:6.3f}', 'dim')}"
    # The address is never cut, so that it can be clicked or copied.
    yield margin + styled(plain(hit.url), "link") + (styled(f"  {hit.date}", "dim") if hit.date else "")
    snippet = plain(hit.snippet)
    for start, stop in line_spans(snippet, room):
        pieces = []
        for left, right in hit.highlights:
            left, right = max(left, start), min(right, stop)
            if left < right:
                pieces += [snippet[start:left], styled(snippet[left:right], "match")]
                start = right
        yield margin + "".join(pieces) + snippet[start:stop]
    if hit.others:
        yield margin + styled(fit(plain(hit.also), room).rstrip(), "dim")
    if hit.explanation:
        yield from _explanation_lines(hit.explanation, hit.score)


def _explanation_lines(explanation: Explanation, score: float) -> Iterator[str]:
    for number, part in enumerate(explanation.parts):
        sign = "-" if part.score < 0 else "+" if number else " "
        label = wrapped(f"{part.name} ({part.detail})" if part.detail else part.name, 14)
        yield f"    {sign} {abs(part.score):.4f}  {label.lstrip()}"
    yield f"    = {score:.4f}"
    yield from map(_anchor_line, explanation.anchors)
    yield from map(_context_line, explanation.contexts)


def _definitions(results: Results) -> Iterator[str]:
    """Of the parts that the hits' scores have, each once."""
    parts = (part for hit in results.hits if hit.explanation for part in hit.explanation.parts)
    for name, meaning in {part.name.partition(":")[0]: part.meaning for part in parts}.items():
        yield wrapped(f"{name}: {meaning}", 0)


def _context_line(context: ContextEvidence) -> str:
    return wrapped(f'linked from {context.source} in "{context.sentence}"', _INDENT)


def _anchor_line(anchor: AnchorEvidence, named: int = 3) -> str:
    sources = some_of(anchor.sources, named, anchor.source_count)
    place = f" at #{anchor.fragment}" if anchor.fragment else ""
    return wrapped(f'called "{anchor.text}"{place} by {sources or "an unlisted page"}', _INDENT)


def show_comparison(comparison: "Comparison", as_typed: str = _AS_TYPED) -> None:
    _show_notes(comparison.with_anchors, as_typed)
    left, right = comparison.without_anchors.hits, comparison.with_anchors.hits
    if not right:
        print(_no_match(comparison.with_anchors))
        return
    moves = {move.id: move for move in comparison.moves}
    room = (columns() - 3) // 2
    print(
        styled(fit(f"Without {comparison.contrast}", room), "bold"),
        "│",
        styled(f"With {comparison.contrast}", "bold"),
    )
    print("─" * (room + 1) + "┼" + "─" * (room + 1))
    for row in range(max(len(left), len(right))):
        cells = [
            _cell(hits[row], moves[hits[row].id], room, hits is right)
            if row < len(hits)
            else [" " * room] * 2
            for hits in (left, right)
        ]
        for before, after in zip(*cells, strict=True):
            print(f"{before} │ {after}".rstrip())
    risen = [move for move in comparison.moves[: len(right)] if move.gains and _has_risen(move)][
        :_MOVES_EXPLAINED
    ]
    if risen:
        print("\n" + styled("What moved them", "bold"))
    for move in risen:
        before = (
            f"up from {move.rank_without}"
            if move.rank_without
            else f"not ranked without {comparison.contrast}"
        )
        name = fit(move.id, columns() - len(before) - 6, keep_end=True).rstrip()
        print(f"{move.rank_with:>2}. {name}, {before}")
        lines = [_anchor_line(anchor, named=2) for anchor in move.anchors[:2]]
        lines += map(_context_line, move.contexts[:1])
        gains = ", ".join(f"{part.name} {part.score:+.2f}" for part in move.gains)
        print("\n".join(lines or [wrapped(gains, _INDENT)]))


def _has_risen(move: "Move") -> bool:
    gained = _places_gained(move)
    return gained is None or gained > 0


def _places_gained(move: "Move") -> int | None:
    return move.rank_without - move.rank_with if move.rank_without and move.rank_with else None


def _cell(hit: Hit, move: "Move", room: int, is_right: bool) -> list[str]:
    gained = _places_gained(move)
    if not is_right:  # only a page that leaves the list needs saying so here
        sign = "" if move.rank_with and move.rank_with <= hit.rank else f"→{move.rank_with or 'out'}"
        mark = styled(f"{sign:>5}", "dim")
    elif gained is None:
        mark = styled("  new", "good")
    else:
        mark = styled(f"{gained:>+5}", "good" if gained > 0 else "bad") if gained else styled("    =", "dim")
    return [
        f"{hit.rank:>2}. {fit(hit.title, room - 10)} {mark}",
        "    " + styled(fit(hit.id, room - 4, keep_end=True), "link"),
    ]
