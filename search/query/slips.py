"""How likely it is that someone who meant one word typed another."""

_ROWS = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
_SOUND_ALIKE = "aeiouy", "ckq", "csz", "gj", "mn", "vw", "bp", "dt"

# What an edit costs.
SLIP = 1  # two letters swapped, or one doubled or not
MISTAKE = 2  # a letter left out, a neighbouring key, or a letter that sounds the same
OTHER = 3
_SECOND_EDIT = 1
_FIRST_LETTER = 1  # people seldom get that one wrong


def unlikeliness(typed: str, meant: str) -> int:
    """The cost of the cheapest edits between them, as in the weighted Damerau-Levenshtein distance."""
    from rapidfuzz.distance import OSA

    rows = [[MISTAKE * column for column in range(len(meant) + 1)]]
    for row, letter in enumerate(typed):
        extra = _cost_of_extra(typed, row)
        above, costs = rows[-1], [rows[-1][0] + extra]
        for column, wanted in enumerate(meant):
            cost = min(
                above[column] + _cost_of_wrong(letter, wanted),
                above[column + 1] + extra,
                costs[column] + (SLIP if column and meant[column - 1] == wanted else MISTAKE),
            )
            if row and column and letter == meant[column - 1] and typed[row - 1] == wanted:
                cost = min(cost, rows[-2][column - 1] + SLIP)
            costs.append(cost)
        rows.append(costs)
    second_edit = _SECOND_EDIT if OSA.distance(typed, meant) > 1 else 0
    return (
        rows[-1][-1]
        + second_edit
        + (_FIRST_LETTER if typed[0] != meant[0] and typed[:2] != meant[1::-1] else 0)
    )


def _cost_of_extra(typed: str, place: int) -> int:
    letter, beside = typed[place], typed[max(place - 1, 0) : place] + typed[place + 1 : place + 2]
    if letter in beside:
        return SLIP
    return MISTAKE if letter in "aeiouh" or any(_are_neighbours(letter, other) for other in beside) else OTHER


def _cost_of_wrong(typed: str, meant: str) -> int:
    if typed == meant:
        return 0
    is_likely = _are_neighbours(typed, meant) or any(typed in each and meant in each for each in _SOUND_ALIKE)
    return MISTAKE if is_likely else OTHER


def _are_neighbours(one: str, other: str) -> bool:
    """On the keyboard. Where the keys of other scripts lie is not known, so those may all be."""
    if one not in _KEYS or other not in _KEYS:
        return not (one + other).isascii()
    (row, column), (other_row, other_column) = _KEYS[one], _KEYS[other]
    return abs(row - other_row) <= 1 and abs(column - other_column) <= 1
