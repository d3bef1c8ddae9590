"""From a word as written to what the index knows it by: its folded form, its parts and its stem."""

import re
import unicodedata
from functools import cache
from typing import Any

import Stemmer
from xxhash import xxh3_64_intdigest

from crawler.base.errors import InlinkError

# Changes whenever a text would be analysed differently. An index records both, and is rebuilt under others.
ANALYSER_VERSION = 1
STEMMER_VERSION: str = Stemmer.version()

MAX_WORD = 80  # longer words are known by their beginning
_MAX_PARTS = 10  # a word with more is a hash or an encoding, not a name
PART = "\x01"  # follows a word that stood inside a longer name
PAIR = "."  # stands between the two words of a pair
NO_STEMMING = "none"

# Accents, Hebrew and Arabic vowel signs, and invisible joiners. Й is a letter of its own.
_MARKS = re.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\u2060]"
)
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "þ": "th"}
)
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]?[^\dA-Z_+#]+|[A-Z]+(?![^\dA-Z_+#])|\d+")
_SAME_STEMMER = {"nb": "no", "nn": "no"}


def fold(word: str) -> str:
    """The word without case or accents."""
    if word.isascii():
        return word[:MAX_WORD].lower()
    bare = _MARKS.sub(
        "", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word[:MAX_WORD]).casefold())
    )
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def parts(word: str) -> list[str]:
    """The folded parts of a name such as `wal_level`, `HashMap` or `sha256`; none for a plain word."""
    if word.isdigit() or (word.isalpha() and (word.islower() or word.istitle() or word.isupper())):
        return []
    pieces = _PART.findall(word[:MAX_WORD])
    # C++ and C# are not kinds of C.
    if len(pieces) > _MAX_PARTS or pieces == [word] or word[1:2] in ("+", "#"):
        return [fold(word.rstrip("0123456789"))] if word[1:3] == "++" and word[-1].isdigit() else []
    return list(dict.fromkeys(map(fold, pieces)))


@cache
def _stemmer(language: str) -> Any:
    try:
        return Stemmer.Stemmer(_SAME_STEMMER.get(language, language), 0)
    except KeyError:
        return None


def stemming_language(tag: str) -> str:
    """The language by which pages with this tag are stemmed."""
    return _SAME_STEMMER.get(tag, tag) if _stemmer(tag) else NO_STEMMING


def default_language(name: str) -> str:
    """Read the value of `--language`: a tag such as "de" or "pt-BR", or a name such as "german"."""
    language = re.split("[-_]", name.strip().lower())[0]
    if language != NO_STEMMING and not re.fullmatch("[a-z]{2,3}", language) and not _stemmer(language):
        raise InlinkError(f"--language {name} is not known; give a code such as en, de or ja, or none")
    return language


def stem_key(word: str, language: str) -> int:
    """A number that a folded word shares with its other inflections in this language."""
    word = word.removesuffix(PART)
    if PAIR not in word and "_" not in word and (stemmer := _stemmer(language)):  # code is not inflected
        word = stemmer.stemWord(word)
    return xxh3_64_intdigest(f"{language} {word}".encode())
