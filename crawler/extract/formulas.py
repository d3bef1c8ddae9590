"""Takes the TeX out of pages that leave it to a script to draw their formulas."""

import re
import unicodedata
from functools import lru_cache

WORDS = {"mathjax", "MathJax", "katex", "KaTeX", 'class="math'}  # one of which such a page has
_FORMULA = re.compile(
    r"\$\$[^$]{1,4000}\$\$|\\\[(?:(?!\\\[).){1,4000}?\\\]"
    r"|(?P<inline>\\\((?:(?!\\\().){1,500}?\\\)|\$(?!\s)[^$]{1,500}(?<!\s)\$(?!\w))"
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)|[{}$]")


def without_tex(line: str) -> str:
    r"""A displayed formula goes. One within a sentence leaves its letters: `$\alpha \mathbf{x}$` is "α x"."""
    if "$" not in line and "\\" not in line:
        return line
    return " ".join(
        _FORMULA.sub(lambda formula: _COMMAND.sub(_letter, formula["inline"] or " "), line).split()
    )


def _letter(command: re.Match[str]) -> str:
    return _greek(command[1]) if command[1] else ""


@lru_cache(maxsize=1024)
def _greek(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return " " if name.isalpha() else ""
