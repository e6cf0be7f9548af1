"""The plain form in which names are compared, without case, accents, hyphens or line breaks."""

import re
import unicodedata

import regex

_LINE_BREAK = regex.compile(
    r"[¬⸗\u00ad]\s*|(?<=\p{L})[-‐]\s+(?!(?:und|oder|and|or)\b)(?=\p{Ll})|(?<=\p{Lu}{2})[-‐]\n\s*"
)
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *map(ord, "'’ʼ")])
_PLAIN = _ACCENTS | str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# A number keeps its decimal mark and a word its plus or sharp sign, since 1.5 is not 15, and C++ is not C#.
_WORD = regex.compile(r"(?:[\p{L}\p{M}\p{N}]|(?<=\d)[.,/](?=\d))+[+#]*")
_ROMAN = re.compile(r"(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_DEBRIS = regex.compile(r"[^\p{L}\p{M}\p{N} .'’&-]|\p{Ll}\p{Lu}{2}|\p{Lu}{2}\p{Ll}|\p{L}[.\d]\p{Ll}")


def has_debris(text: str) -> bool:
    """Whether it holds marks or capitals that a name has only when it was misread."""
    return bool(_DEBRIS.search(text))


def unbroken(text: str) -> str:
    """On one line, with the words that a line's end divided made whole."""
    if text.isascii() and "-" not in text:
        return " ".join(text.split())
    return " ".join(_LINE_BREAK.sub("", unicodedata.normalize("NFC", text)).split())


def folded(text: str) -> str:
    if text.isascii():
        return text.lower().replace("'", "")
    return unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)


def folded_words(text: str) -> list[str]:
    text = folded(text)
    return text.split() if text.replace(" ", "").isalnum() else _WORD.findall(text)


def is_numeral(word: str) -> bool:
    return word.isdigit() or bool(_ROMAN.fullmatch(word.upper()))
