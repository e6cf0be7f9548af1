"""Finding entities by their form: by the user's regular expressions, or by ready patterns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import regex

from gritner.document import Token, overlapping
from gritner.errors import GritnerError, option, require
from gritner.steps import Stretch
from gritner.words import ScoredSpan, Word

MATCH_SECONDS = 5  # For one sentence. Only a pattern that backtracks without end takes so long.

Match = tuple[int, int, str | None]  # Its offsets, and its standard form if it has one.
Finder = Callable[[str, str], Iterable[Match]]  # Given a sentence and its language.

_ADDRESS = regex.compile(r"(?<![\w.+'-])\w[\w.+'-]*+@[\w-]++(?:\.[\w-]++)+")


def _addresses(text: str, _: str) -> Iterator[Match]:
    library = require("email_validator", "patterns")
    for match in _ADDRESS.finditer(text):
        try:
            yield *match.span(), library.validate_email(match[0], check_deliverability=False).normalized
        except library.EmailNotValidError:
            continue


@cache
def _region(language: str) -> str | None:
    import langcodes

    return langcodes.get(language).maximize().territory


def _phone_numbers(text: str, language: str) -> Iterator[Match]:
    """A number without a country's code is judged by the language's main country, and stays as written."""
    library = require("phonenumbers", "patterns")
    for match in library.PhoneNumberMatcher(text, _region(language)):
        standard = library.format_number(match.number, library.PhoneNumberFormat.E164)
        yield match.start, match.end, standard if "+" in match.raw_string else None


def _finder(pattern: regex.Pattern[str]) -> Finder:
    def find(text: str, _: str) -> list[Match]:
        try:
            return [(*match.span(), None) for match in pattern.finditer(text, timeout=MATCH_SECONDS)]
        except TimeoutError as error:
            raise GritnerError(
                f"The pattern {pattern.pattern!r:.80} takes too long on {text!r:.60}. "
                "Avoid nested repeats in it."
            ) from error

    return find


def _sums(text: str, language: str) -> Iterable[Match]:
    from gritner.recognition.money import sums_in

    return _finder(sums_in(language))(text, language)


READY: dict[str, Finder] = {"email": _addresses, "phone": _phone_numbers, "money": _sums}


@dataclass
class PatternRecogniser:
    label: str
    find: Finder
    is_exact: bool  # Or else the repaired words are searched too.

    @classmethod
    def parse(cls, setting: str, is_exact: bool) -> "PatternRecogniser":
        """From TYPE=REGEX, or a ready pattern's name."""
        label, _, pattern = setting.partition("=")
        if setting.lower() in READY:
            list(READY[setting.lower()]("", "en"))  # A missing library is named before any work.
            return cls(setting.upper(), READY[setting.lower()], is_exact=True)
        if not (label.strip() and pattern):
            raise GritnerError(
                f"{option('pattern')} takes TYPE=REGEX or one of {', '.join(READY)}, not {setting!r}."
            )
        try:
            return cls("_".join(label.split()), _finder(regex.compile(pattern)), is_exact)
        except regex.error as error:
            raise GritnerError(f"{pattern!r:.80} is not a regular expression: {error}.") from error

    def recognise(self, stretches: Sequence[Stretch]) -> Iterator[list[ScoredSpan]]:
        for stretch in stretches:
            for words in stretch.reading.sentences:
                yield list(self._spans(stretch.document.text, words, stretch.language))

    def _spans(self, text: str, words: list[Word], language: str) -> Iterator[ScoredSpan]:
        first, written = words[0].start, text[words[0].start : words[-1].end]
        for start, end, standard in self.find(written, language):
            place = Token(first + start, first + end)
            if start < end and words[found := overlapping(words, *place)]:
                yield ScoredSpan(
                    found.start, found.stop, self.label, 1.0, standard or written[start:end], place=place
                )
        repaired, places = (written, []) if self.is_exact else _as_repaired(text, words)
        for start, end, _ in self.find(repaired, language) if repaired != written else ():
            if start < end and words[found := overlapping(places, start, end)]:
                yield ScoredSpan(found.start, found.stop, self.label, 1.0, repaired[start:end])


def _as_repaired(text: str, words: list[Word]) -> tuple[str, list[Token]]:
    """The sentence with its own spacing, and each word's place in it."""
    sentence, places, previous_end = "", [], words[0].start
    for word in words:
        sentence += text[previous_end : word.start] + word.text
        places.append(Token(len(sentence) - len(word.text), len(sentence)))
        previous_end = word.end
    return sentence, places
