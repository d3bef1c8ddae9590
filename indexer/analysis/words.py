"""From a word as written to what the index knows it by: its folded form and its parts."""

import re
import unicodedata
from itertools import accumulate

import Stemmer

# Changes whenever a text would be analysed differently. An index records both, and is rebuilt under others.
ANALYSER_VERSION = 2
STEMMER_VERSION: str = Stemmer.version()

MAX_WORD = 80  # longer words are known by their beginning
_MAX_PARTS = 10  # a word with more is a hash or an encoding, not a name
PART = "\x01"  # follows a word that stood inside a longer name
HYPHENATED = "\x02"  # follows two words that a hyphen joined, written as one
MARKERS = PART + HYPHENATED
PAIR = "."  # stands between the two words of a pair

_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060]|(?<=i)\u0307")  # and the dot that İ keeps in lower case
# Accents, and Hebrew and Arabic vowel signs. Й is a letter of its own, and ≠ is not =.
_ACCENTS = re.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u0337\u0339-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]"
)
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "þ": "th"}
)
_PART = re.compile(r"\d+(?:[.,]\d+)*|[A-Z]{2,}s(?![a-z])|[A-Z]?[^\dA-Z_+#]+|[A-Z]+(?![^\dA-Z_+#])")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)+")
_NOT_OF_THE_NUMBER = re.compile(r"^v(?=\d+\.)|,")  # v3.11 is 3.11, and 4,096 is 4096


def spelt(word: str) -> str:
    """The word without case, but with the accents that a stemmer needs."""
    word = word[:MAX_WORD]
    if word.isascii():
        word = word.lower()
    else:
        lower = unicodedata.normalize("NFKD", word).casefold()
        word = unicodedata.normalize("NFKC", _INVISIBLE.sub("", lower))
    return _NOT_OF_THE_NUMBER.sub("", word) if "." in word or "," in word else word


def unaccented(word: str) -> str:
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def fold(word: str) -> str:
    """The word without case or accents."""
    return word[:MAX_WORD].lower() if word.isascii() and word.isalnum() else unaccented(spelt(word))


def parts(word: str) -> list[str]:
    """The folded parts of a name such as `wal_level`, `HashMap` or `sha256`; none for a plain word."""
    if word.isdigit() or (word.isalpha() and (word.islower() or word.istitle() or word.isupper())):
        return []
    pieces = _PART.findall(word[:MAX_WORD])
    # C++ and C# are not kinds of C.
    if len(pieces) > _MAX_PARTS or pieces == [word] or word[1:2] in ("+", "#"):
        return [fold(word.rstrip("0123456789"))] if word[1:3] == "++" and word[-1].isdigit() else []
    return [] if "." in word and is_number(fold(word)) else list(dict.fromkeys(map(fold, pieces)))


def figures(word: str) -> list[str]:
    """What else a word with a number such as 3.11.2 in it answers to: 3.11, 3, 11 and 2."""
    found = _beginnings(word[:MAX_WORD])
    for number in _NUMBER.findall(word[:MAX_WORD]):
        found += [*_beginnings(number), *re.split("[.,]", number)[:_MAX_PARTS]]
    return list(dict.fromkeys(map(fold, found)))


def _beginnings(dotted: str) -> list[str]:
    return list(accumulate(dotted.split(".")[:-1][:_MAX_PARTS], "{}.{}".format))


def is_number(word: str) -> bool:
    return word.replace(".", "").isdigit()
