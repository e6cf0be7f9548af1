"""Sums of money. What a currency is called, and how large numbers are, comes from Babel's copy of CLDR."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import regex
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies
from wordfreq import zipf_frequency

COMMON_WORD = 4.0  # On the Zipf scale. TOP and CUP are currency codes, but seldom meant so.
LEAST_SHARING = 3  # So many currencies are called dollar or peso that the word alone means money.

_DIGITS = r"\d++(?:[.,'’]\d++|[ \u00a0\u202f]\d{3}\b)*+"
_SIGN = r"(?:\b\p{Lu}{1,3})?\p{Sc}"
_ENGLISH = "en", "en_GB"  # Their words for money are met in every language.


@cache
def sums_in(language: str) -> regex.Pattern[str]:
    """Matches a number with a currency on either side of it."""
    locales = [locale for code in (*_ENGLISH, language) for locale in _locale(code)]
    codes = {one for land in get_global("territory_currencies") for one in get_territory_currencies(land)}
    symbols = {
        symbol for locale in locales for code, symbol in locale.currency_symbols.items() if code in codes
    }
    names = {name for locale in locales for code in codes for name in _names(code, locale)}
    amount = rf"{_DIGITS}(?:(?:\s(?=\p{{L}}{{2}}))?(?i:\L<scales>)(?!\w))?"  # Not the T of "$5 T-shirts".
    short = rf"{_SIGN}|(?<!\p{{L}})\L<symbols>"
    return regex.compile(
        rf"(?:{short})\s?{amount}|(?<![\w.,]){amount}\s?(?:{short}|(?i:\L<names>))(?!\w)",
        symbols={one for one in codes | symbols if one[1:] and zipf_frequency(one, "en") < COMMON_WORD},
        names=(names - codes) | _families(codes, locales[0]),
        scales={word for locale in locales for word in _scales(locale)},
    )


def _locale(code: str) -> Iterator[Locale]:
    try:
        yield Locale.parse(code.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return


def _names(code: str, locale: Locale) -> set[str]:
    """The counts reach every plural form. A currency that has no name in the language gives its code."""
    return {get_currency_name(code, count, locale) for count in (1, 2, 5)}


def _families(codes: set[str], english: Locale) -> set[str]:
    """Such as "dollars", but not "pounds", which is a measure too."""
    last_words = Counter(
        word for code in codes for word in {one.split()[-1] for one in _names(code, english)}
    )
    measures = {forms["long"].lower() for forms in english.unit_display_names.values() if "long" in forms}
    return {
        word
        for word, count in last_words.items()
        if count >= LEAST_SHARING and measures.isdisjoint([word, f"{word}s"])
    }


def _scales(locale: Locale) -> set[str]:
    """Such as "million", "Mio." and "bn"."""
    forms = (form for plurals in locale.compact_decimal_formats.values() for form in plurals.values())
    return {one.pattern.replace("'", "").lstrip("0").strip() for form in forms for one in form.values()} - {
        ""
    }
