"""Finding dates in English, German and French, old forms included, and writing them as ISO 8601."""

import datetime
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import regex

from gritner.document import DATE, overlapping
from gritner.recognition.calendar import (
    CARDINALS,
    MONTHS,
    ORDINALS,
    REPUBLICAN_MONTHS,
    SHORT_MONTHS,
    misread_month,
    number,
    plain,
    republican_date,
)
from gritner.steps import Batch, Stretch
from gritner.words import ScoredSpan

# These rank the forms by how much they prove. They are not calibrated, as the model's confidences are.
_CERTAIN, _LIKELY, _PLAUSIBLE = 0.99, 0.9, 0.6

_START, _END = r"(?<![\w£$€#/]|\d[.,:'’-])", r"(?![\w%°]|[.,:'’]\d)"
_GAP = r"\s{0,3}"
_ORDINAL = (
    "(?i:"
    + "|".join(sorted(ORDINALS, key=len, reverse=True))
    .replace("-", "[- ]")
    .replace("funf", "fünf")
    .replace("zwol", "zwöl")
    + ")"
)
_CARDINAL = f"(?:{'|'.join(CARDINALS)})\\b"
_DAY = r"(?:(?P<day>[0-3]?[0-9]|[lI](?= ?er\b))(?: ?(?i:st|nd|rd|th|d|er|e|s?te[nr]?)\b)?"
_DAY += rf"|(?P<day>{_ORDINAL})\b)"
_YEAR_IN_WORDS = rf"(?i:(?:one thousand,? )?{_CARDINAL} hundred(?: and)?(?:[ -]{_CARDINAL}){{0,2}})"
_ROMAN_YEAR = r"M(?:CM|DC{0,4}|CD|C{2,4})(?:XC|XL|L?X{0,4})(?:IX|IV|V?I{0,4})"
_ERA = (
    r"(?i:A\. ?D\.?|anno(?: domini)?|(?:in )?the year(?: of our lord)?|(?:im|des) Jahre?s?|de l'an(?:née)?)"
)
_YEAR = rf"(?P<year>(?:1 ?|[ilI](?=\d))[0-9][0-9oOcsSlI]{{2}}|20[0-9]{{2}}|{_ROMAN_YEAR}|{_YEAR_IN_WORDS})"
_THEN_YEAR = rf"{_GAP}[,;]?{_GAP}(?:of |{_ERA},?{_GAP})?{_YEAR}(?P<next>/\d\d?)?{_END}"

_WORD = regex.compile(r"(?:\b(?:[789]|10)(?=b))?\p{L}[\p{L}\p{M}]*(?:[-¬⸗]\s+\p{Ll}+)?")
_DAY_BEFORE = regex.compile(rf"(?r){_START}{_DAY}{_GAP}\.?{_GAP}(?i:(?:day )?of\s+)?-?\Z")
_AFTER_DAY_AND_MONTH = regex.compile(rf"\.?-?{_THEN_YEAR}")
_DAY_AFTER = regex.compile(rf"\.?{_GAP},?{_GAP}(?:the )?{_DAY}(?:[.,]?{_THEN_YEAR}|{_END})")
_REPUBLICAN_YEAR = regex.compile(r",? (?:de l['’])?an (?P<year>1[0-4]|[1-9]|X?(?:IX|IV|V?I{0,3}))\b(?<! )")
_NUMERIC = regex.compile(
    rf"{_START}(?:(?P<year>[12][0-9]{{3}})(?P<mark>[-/])(?P<second>[0-9]{{2}})(?P=mark)(?P<first>[0-9]{{2}})"
    rf"(?:(?=T\d)|{_END})"
    rf"|(?P<first>[0-9]{{1,2}})(?P<mark>[-./]) ?(?P<second>[0-9]{{1,2}}|[IVX]{{1,4}})(?P=mark) ?"
    rf"(?P<year>1[0-9]{{3}}|20[0-9]{{2}}){_END})"
)
_CENTURY = regex.compile(
    rf"{_START}(?:(?P<number>[12]?[0-9]|[IVX]{{1,5}}) ?(?:\.|st|nd|rd|th|t?en|e|[eè]?me)?"
    rf"|(?P<number>{_ORDINAL}))"
    r"[\s-]{1,3}(?i:century|jahrh(?:undert(?:e?s)?\b|\.)|si[eè]cle\b)(?! (?:B\.? ?C|v\. ?Chr|av))"
)
_YEARS = regex.compile(
    rf"{_START}(?P<year>1[0-9]{{3}}|20[0-9]{{2}}|{_ROMAN_YEAR})"
    rf"(?:(?P<decade>(?<=0)(?:['’]?s|er))|(?:[-–—/]|\s[-–—]\s(?=\d{{4}}))(?P<last>[0-9]{{4}}|[0-9]{{1,2}}))?{_END}(?![-/]\d)"
)
_NAMES_A_YEAR = regex.compile(
    r"(?ri)\b(?:years?|a\. ?d\.|anno|jahre?s?|j\.|l'an|années?|since|seit|depuis)[\s,]{1,3}\Z"
)
_SUGGESTS_A_YEAR = regex.compile(
    r"(?ri)\b(?:in|en|until|till|before|after|bis|ende|dès|vers|fin|début)\s{1,3}\Z"
)
_NAMES_A_NUMBER = regex.compile(
    r"(?ri)(?:\b(?:nos?|nr|n°|number|numéro|page|pp?|fr|frs|tel|box|room|flight|order|ticket|invoice|code|pin|ext|"
    r"usd|eur|chf|gbp|dm|rs)[.:]?|[£$€#§+=]|\b\d{3,}(?<!\b(?:1[5-9]|20)\d\d))\s{0,2}\Z"
)
_UNIT = regex.compile(
    r"\s{0,2}(?:[%€$£]|\d{3}\b|(?i:gmt|utc|[ap]\.?m|hrs|hours|uhr|k?m|kg|ft|feet|met(?:re|er)s?|mètres|miles|yards|acres|"
    r"ton(?:ne)?[sn]?|lbs?|pounds|dollars|euros?|fr|francs|franken|mark|gulden|thaler|men|mann|hommes|people|persons|"
    r"personen|personnes|votes|stimmen|voix|points|years|jahren?|ans|units)\b)"
)
_WHOLE = regex.compile(r"\d{4}-\d\d-\d\d")


class Date(NamedTuple):
    start: int
    end: int
    iso: str
    confidence: float


def _iso(year: int | None, month: int, day: int | None) -> str | None:
    try:
        whole = datetime.date(year or 2000, month, 1 if day is None else day).isoformat()
    except ValueError:
        return None
    return whole[:7] if day is None else whole if year else f"-{whole[4:]}"


def _around_month(text: str, word: regex.Match[str]) -> Date | None:
    """The month is found first, and then what stands on each side of it."""
    name, (start, end) = plain(word[0]), word.span()
    month = MONTHS.get(name) or SHORT_MONTHS.get(name) or MONTHS.get(name.removesuffix("s"))
    before = (
        _DAY_BEFORE.search(text, max(start - 40, 0), start) if month or name in REPUBLICAN_MONTHS else None
    )
    if (
        before
        and name in (months := REPUBLICAN_MONTHS.split())
        and (after := _REPUBLICAN_YEAR.match(text, end))
    ):
        date = republican_date(number(after["year"]), months.index(name) + 1, number(before["day"]))
        return Date(before.start(), after.end(), date.isoformat(), _CERTAIN)
    is_misread = not month
    if is_misread and not any(map(str.isdigit, text[end : end + 4])):
        return None
    if is_misread and (month := misread_month(name)):
        before = _DAY_BEFORE.search(text, max(start - 40, 0), start)
    if not month:
        return None
    day = None
    if (after := _DAY_AFTER.match(text, end)) and (after["year"] or not before):
        day = after["day"]
    else:
        after = _AFTER_DAY_AND_MONTH.match(text, end)
        day, start = (before["day"], before.start()) if before else (None, start)
    year = number(after["year"]) if after and after["year"] else None
    if year and after and after["next"] and str(year + 1).endswith(after["next"][1:]):
        year += 1  # 1731/2: the old year ran until spring.
    is_also_a_word = word[0].islower() and name in (
        "may",
        "march",
        "mar",
        "august",
        "sept",
        "dec",
        "sep",
        "oct",
    )
    if (
        not (year or day)
        or (not year and (is_misread or is_also_a_word))
        or (is_misread and not day and len(name) < 6)
    ):
        return None
    if (
        not year
        and day
        and day.isalpha()
        and not (before and "of" in before[0].lower())
        and day.lower().endswith(("st", "nd", "rd", "th"))
    ):
        return None  # As in "the first May morning".
    iso = _iso(year, month, number(day) if day else None) or (year and _iso(year, month, None))
    return (
        Date(start, after.end() if after else end, iso, _CERTAIN if year and not is_misread else _LIKELY)
        if iso
        else None
    )


def _numeric(found: regex.Match[str], language: str) -> Date | None:
    year, first, second = (number(found[part]) for part in ("year", "first", "second"))
    readings = [_iso(year, second, first)]
    if (
        found.start("year") > found.start()
        and found["mark"] != "."
        and found["second"].isdigit()
        and language == "en"
    ):
        readings.append(_iso(year, first, second))
    possible = {iso for iso in readings if iso}
    # 5/6/1840 is in June in Britain and in May in America, so only its year is known.
    return (
        Date(*found.span(), possible.pop() if len(possible) == 1 else str(year), _CERTAIN)
        if possible
        else None
    )


def _years(text: str, found: regex.Match[str]) -> Date | None:
    year, before = number(found["year"]), (text, max(found.start() - 20, 0), found.start())
    if _NAMES_A_NUMBER.search(*before) or _UNIT.match(text, found.end()):
        return None
    iso = str(year)
    if found["decade"]:
        return Date(*found.span(), f"{year}/{year + 9}", _LIKELY)
    if found["last"]:
        last = int(iso[: 4 - len(found["last"])] + found["last"])
        if not year < last < year + 150:
            return None
        iso = f"{year}/{last}"
    if _NAMES_A_YEAR.search(*before):
        return Date(*found.span(), iso, _CERTAIN)
    if _SUGGESTS_A_YEAR.search(*before):
        return Date(*found.span(), iso, _LIKELY)
    # With nothing to go by, a round number is more often an amount.
    is_plausible = 1500 < year < 2050 and (year % 100 or found["last"])
    return Date(*found.span(), iso, _PLAUSIBLE) if is_plausible else None


def _century(found: regex.Match[str]) -> Date | None:
    last = 100 * number(found["number"])
    return Date(*found.span(), f"{last - 99:04}/{last:04}", _LIKELY) if 0 < last <= 2200 else None


def _proposals(text: str, language: str) -> Iterator[Date | None]:
    yield from (_numeric(found, language) for found in _NUMERIC.finditer(text))
    yield from (_around_month(text, word) for word in _WORD.finditer(text))
    yield from map(_century, _CENTURY.finditer(text))
    yield from (_years(text, found) for found in _YEARS.finditer(text))


def find_dates(text: str, language: str = "en") -> list[Date]:
    """In order. The words of all three languages are known; `language` only settles dates like 5/6/1840."""
    dates: list[Date] = []
    for date in filter(None, _proposals(text, language)):
        if not dates[place := overlapping(dates, date.start, date.end)]:
            dates.insert(place.start, date)
    return dates


def _dates_in(stretch: Stretch) -> Iterator[tuple[Date, int, int]]:
    """With the sentences in which each begins and ends. Repair knows no old months, so the source is read."""
    document, starts = stretch.document, [tokens[0].start for tokens in stretch.sentences]
    text = document.text[starts[0] : stretch.sentences[-1][-1].end]
    for date in find_dates(text, stretch.language):
        date = date._replace(start=starts[0] + date.start, end=starts[0] + date.end)
        yield date, bisect_right(starts, date.start) - 1, bisect_right(starts, date.end - 1) - 1


@dataclass
class DateRecogniser:
    whole_only: bool = False  # Only with day, month and year. A part of a date may belong to a name.

    def recognise(self, stretches: Sequence[Stretch]) -> Iterator[list[ScoredSpan]]:
        for stretch in stretches:
            yield from self._spans(stretch)

    def _spans(self, stretch: Stretch) -> list[list[ScoredSpan]]:
        sentences = stretch.reading.sentences
        spans: list[list[ScoredSpan]] = [[] for _ in sentences]
        for date, _, at in _dates_in(stretch):
            words = overlapping(sentences[at], date.start, date.end)
            if words.start < words.stop and (not self.whole_only or _WHOLE.fullmatch(date.iso)):
                spans[at].append(ScoredSpan(words.start, words.stop, DATE, date.confidence, date.iso))
        return spans


def keep_dates_whole(batch: Batch) -> None:
    """A first step, which joins the sentences that a full stop in a date divided. The user's own stay."""
    for stretch in batch.stretches:
        if stretch.document.sentences is None:
            for date, first, last in reversed(list(_dates_in(stretch))):
                breaks = stretch.document.breaks
                if first < last and bisect_right(breaks, date.start) == bisect_right(breaks, date.end - 1):
                    stretch.sentences[first : last + 1] = [list(chain(*stretch.sentences[first : last + 1]))]
