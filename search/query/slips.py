"""How likely it is that someone who meant one word typed another."""

from functools import lru_cache

_ROWS = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
_SOUND_ALIKE = "aeiouy", "ckq", "csz", "gj", "mn", "vw", "bp", "dt"
_MAY_BE_SILENT = "aeiouh"

# What an edit costs.
_SLIP = 1  # two letters swapped, or one doubled or not
_MISTAKE = 2  # a letter left out, a neighbouring key, or a letter that sounds the same
_OTHER = 3


def unlikeliness(typed: str, meant: str, edits: int) -> int:
    """The cost of their `edits`; more for a second, and for the first letter, which is seldom wrong."""
    is_first_wrong = typed[0] != meant[0] and typed[:2] != meant[1::-1]
    # Only the stretch that differs matters, with a letter on each side.
    start = max(_shared(typed, meant) - 1, 0)
    end = max(_shared(typed[:start:-1], meant[:start:-1]) - 1, 0)
    cost = _weighted_distance(typed[start : len(typed) - end], meant[start : len(meant) - end])
    return cost + (edits - 1) + is_first_wrong


def _shared(one: str, other: str) -> int:
    """How many letters they both begin with."""
    shorter = min(len(one), len(other))
    return next((place for place in range(shorter) if one[place] != other[place]), shorter)


def _weighted_distance(typed: str, meant: str) -> int:
    """Damerau-Levenshtein, with a cost for each kind of edit."""
    rows = [[_MISTAKE * column for column in range(len(meant) + 1)]]
    for row, letter in enumerate(typed):
        extra = _cost_of_extra(letter, typed[max(row - 1, 0) : row] + typed[row + 1 : row + 2])
        above, costs = rows[-1], [rows[-1][0] + extra]
        for column, wanted in enumerate(meant):
            cost = min(
                above[column] + _cost_of_wrong(letter, wanted),
                above[column + 1] + extra,
                costs[column] + (_SLIP if column and meant[column - 1] == wanted else _MISTAKE),
            )
            if row and column and letter == meant[column - 1] and typed[row - 1] == wanted:
                cost = min(cost, rows[-2][column - 1] + _SLIP)
            costs.append(cost)
        rows.append(costs)
    return rows[-1][-1]


def _cost_of_extra(letter: str, beside: str) -> int:
    if letter in beside:
        return _SLIP
    is_likely = letter in _MAY_BE_SILENT or any(_are_neighbours(letter, other) for other in beside)
    return _MISTAKE if is_likely else _OTHER


@lru_cache(maxsize=4096)
def _cost_of_wrong(typed: str, meant: str) -> int:
    if typed == meant:
        return 0
    is_likely = _are_neighbours(typed, meant) or any(typed in each and meant in each for each in _SOUND_ALIKE)
    return _MISTAKE if is_likely else _OTHER


def _are_neighbours(one: str, other: str) -> bool:
    """On the keyboard. Where the keys of other scripts lie is not known, so those may all be."""
    if one not in _KEYS or other not in _KEYS:
        return not (one + other).isascii()
    (row, column), (other_row, other_column) = _KEYS[one], _KEYS[other]
    return abs(row - other_row) <= 1 and abs(column - other_column) <= 1
