"""What a word shares with its other inflections, and with the compounds that end in it."""

import re
from functools import cache
from typing import Any

import Stemmer
from xxhash import xxh3_64_intdigest

from crawler.base.errors import InlinkError
from indexer.analysis.words import PAIR, unaccented

NO_STEMMING = "none"

COMPOUNDING = tuple("da de fi fo is nb nl nn no sv".split())  # these write a compound as one word
LEAST_PIECE = 3  # letters of a compound's beginning, and of its end

_SAME_STEMMER = {"nb": "no", "nn": "no"}
_DOTS_IN_THOUSANDS = frozenset("ca da de el es hr id is it nl pt ro sl sr tr vi".split())
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_ANY_BEGINNING = "wasser"  # long enough that a stemmer feels free to cut whatever follows


@cache
def _stemmer(language: str) -> Any:
    try:
        return Stemmer.Stemmer(_SAME_STEMMER.get(language, language), 0)
    except KeyError:
        return None


def language_code(name: str) -> str:
    """Read the value of `--language`: a tag such as "de" or "pt-BR", or a name such as "german"."""
    language = re.split("[-_]", name.strip().lower())[0]
    if language == NO_STEMMING or re.fullmatch("[a-z]{2,3}", language):
        return language
    if not _stemmer(language):
        raise InlinkError(f"--language {name} is not known; give a code such as en, de or ja, or none")
    import pycld2

    return str(dict(pycld2.LANGUAGES).get(language.upper(), language))


def stem(word: str, language: str) -> str:
    """The folded stem of a word. Snowball's rules need the word's accents."""
    if PAIR in word:  # code is not inflected
        is_grouped = language in _DOTS_IN_THOUSANDS and _DOTTED_THOUSANDS.fullmatch(word)
        return word.replace(".", "") if is_grouped else word
    stemmer = None if "_" in word else _stemmer(language)
    return unaccented(stemmer.stemWord(word) if stemmer else word)


def stem_key(word: str, language: str) -> int:
    """A number that a word shares with its other inflections in this language."""
    return xxh3_64_intdigest(f"{language} {stem(word, language)}".encode())


def ending_key(compound: str, language: str) -> int:
    """The language, and then a folded word's stem read backwards: words with one ending sort together."""
    return _packed(stem(compound, language), language, b"\0")


def ending_keys(word: str, language: str) -> range:
    """Those of the compounds that may end in this folded word."""
    ending = stem(_ANY_BEGINNING + word, language)[len(_ANY_BEGINNING) :]
    if len(ending) < LEAST_PIECE:
        return range(0)
    return range(_packed(ending, language, b"\0"), _packed(ending, language, b"\xff") + 1)


def _packed(ending: str, language: str, filler: bytes) -> int:
    return COMPOUNDING.index(language) << 56 | int.from_bytes(ending.encode()[-7:].rjust(7, filler), "little")
