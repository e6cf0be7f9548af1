"""The words for months and days in English, German and French, and numbers as old print writes them."""

import datetime
import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

_NAMES = (
    "january januar janner jenner januarius januarii janvier",
    "february februar feber hornung februarius februarii fevrier",
    "march marz maerz merz martius martii mars lenzmonat",
    "april aprill aprilis avril ostermonat",
    "may mai maji wonnemonat",
    "june juni juny junius junii juin brachmonat",
    "july juli julius julii juillet heumonat",
    "august augusti aout aoust erntemonat augstmonat",
    "september septembre septembris herbstmonat 7ber 7bre 7bris",
    "october oktober octobre octobris weinmonat 8ber 8bre 8bris",
    "november novembre novembris wintermonat 9ber 9bre 9bris",
    "december dezember decembre decembris christmonat xber xbre xbris 10ber 10bre",
)
_SHORT = "jan janv jany|feb febr feby fev fevr|mar mrz|apr avr||jun|jul juil juill|aug|sep sept septr septbr"
_SHORT += "|oct okt octr octbr oktbr|nov novr novbr|dec dez decr decbr dezbr"
MONTHS = {name: month for month, names in enumerate(_NAMES, 1) for name in names.split()}
SHORT_MONTHS = {name: month for month, names in enumerate(_SHORT.split("|"), 1) for name in names.split()}
REPUBLICAN_MONTHS = "vendemiaire brumaire frimaire nivose pluviose ventose germinal floreal prairial messidor"
REPUBLICAN_MONTHS += " thermidor fructidor"

_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
_GERMAN = """ers zwei drit vier funf sechs sieb ach neun zehn elf zwolf dreizehn vierzehn funfzehn sechzehn
    siebzehn achtzehn neunzehn zwanzigs""".split()  # noqa: SIM905
ORDINALS = {word: number for number, word in enumerate(_ORDINALS, 1)}
ORDINALS |= {f"twenty-{word}": number for number, word in enumerate(_ORDINALS[:9], 21)}
ORDINALS |= {f"{stem}{end}": number for number, stem in enumerate(_GERMAN, 1) for end in ("te", "ten", "ter")}
ORDINALS |= {"thirtieth": 30, "thirty-first": 31, "premier": 1}
_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
CARDINALS = {word: number for number, word in enumerate(_CARDINALS, 1)}
CARDINALS |= {
    f"{stem}ty": 10 * at
    for at, stem in enumerate(["twen", "thir", "for", "fif", "six", "seven", "eigh", "nine"], 2)
}

_MISREAD_DIGITS = str.maketrans("ilIJ!oOcsS", "1111100085")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100, "d": 500, "m": 1000}


def plain(word: str) -> str:
    return re.sub(r"[^a-z\d]", "", unicodedata.normalize("NFKD", word).lower())


@lru_cache(1 << 14)
def misread_month(word: str) -> int | None:
    """The one month that is a letter away from this plain word."""
    found = extract(
        word, list(MONTHS), scorer=Levenshtein.distance, score_cutoff=1 + (len(word) > 7), limit=None
    )
    months = {MONTHS[name] for name, _, _ in found if len(name) > 3}
    return months.pop() if len(months) == 1 and len(word) > 3 else None


def number(text: str) -> int:
    """From digits, which may be misread, or from a Roman numeral, or from English words."""
    words = re.findall("[a-z]+", text.lower())
    if (key := "-".join(map(plain, re.split(r"[\s-]+", text)))) in ORDINALS:
        return ORDINALS[key]
    if "hundred" in words:
        hundreds, rest = words[: words.index("hundred")], words[words.index("hundred") :]
        return 100 * (CARDINALS[hundreds[-1]] + 10 * ("thousand" in words)) + sum(
            CARDINALS.get(word, 0) for word in rest
        )
    if text.isalpha() and set(text.lower()) <= _ROMAN.keys() and text != "l":
        values = [_ROMAN[letter] for letter in text.lower()]
        return sum(
            -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
        )
    return int(text.translate(_MISREAD_DIGITS).replace(" ", ""))


def republican_date(year: int, month: int, day: int) -> datetime.date:
    """In the fourteen years of the French Republic's calendar, the third, seventh and eleventh were long."""
    days = 365 * (year - 1) + year // 4 + 30 * (month - 1) + day - 1
    return datetime.date(1792, 9, 22) + datetime.timedelta(days)
