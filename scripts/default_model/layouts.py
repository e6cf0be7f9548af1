"""Made-up lists, tables and signatures: lines that have names and no sentence around them."""

import random
from collections.abc import Iterator
from datetime import date

import names
from variation import Line

from gritner.segment import split_words

LANGUAGES = {"en": 12, "de": 3, "fr": 3, "es": 1, "it": 1, "nl": 1}
# Each block repeats one of these. A word in braces is filled in by `_Filler`.
ROWS = [
    "{person}",
    "{place}",
    "{firm}",
    "{country} {country} {country}",
    "{word}",
    "{word} {word} {word} {word}",
    "{word} : {person}",
    "{word} {amount} {amount}",
    "{surname_first} {amount}",
    "{count} . {person} ( {country} ) {amount}",
    "{person} , {job} , {firm}",
    "{person} , {town} , {date}",
    "{person} {town} {amount}",
    "{place} {amount} {amount} {amount}",
    "{place} {count} {amount}",
    "{firm} {amount} {amount}",
    "{town} , {date}",
    "{town} {date}",
    "{team} {count} {team} {count}",
    "{team} {count} ( {surname} {count} , {surname} {count} ) {team} {count}",
    "{team} - {team}",
    "{team} {count} {count} {count} {count} {count} {count}",
    "{team} {count} {count} {amount} {count}",
    "{country} {count} {count} {count} {count}",
    "{country} {count} {country} {count}",
]
SIGNATURE = ["{person}", "{job}", "{firm}", "{count} {street}", "{town}", "{word} : {phone}"]


class _Filler:
    def __init__(self, language: str, teams: list[str], rng: random.Random) -> None:
        self._language, self._teams, self._rng = language, teams, rng
        self._home = names.faker(names.HOME_LOCALES[language])

    def line(self, pattern: str) -> Line:
        return Line.joined([self._part(part) for part in pattern.split()])

    def _part(self, part: str) -> Line:
        if not part.startswith("{"):
            return Line.tagged([part])
        text, label = self._filled(part.strip("{}"))
        return Line.tagged(split_words(text), label)

    def _filled(self, kind: str) -> tuple[str, str | None]:
        rng, home = self._rng, self._home
        abroad = names.faker(rng.choice(["en_US", "en_IN", "en_CA", "en_AU", *names.HOME_LOCALES.values()]))
        first, last = map(" ".join, names.person(rng, self._language))
        match kind:
            case "person":
                return f"{rng.choice([first] * 3 + [names.shortened(first, rng)])} {last}", "PER"
            case "surname":
                return last, "PER"
            case "surname_first":
                return f"{last}, {first}", "PER"
            case "place":
                region = abroad.administrative_unit() if hasattr(abroad, "administrative_unit") else None
                return rng.choice([region or home.country(), home.country(), abroad.city()]), "LOC"
            case "town" | "country" | "street":
                return {"town": abroad.city, "country": home.country, "street": home.street_name}[
                    kind
                ](), "LOC"
            case "firm":
                return abroad.company(), "ORG"
            case "team":  # In a table of results, a town's name stands for its club.
                team = rng.choice(self._teams)
                town = team.rpartition(" ")[0] or team
                return rng.choice([team, town, max(team.split(), key=len), abroad.city()]), "ORG"
            case "word":
                return names.faker("en_US").word().capitalize(), None
            case "job":
                return home.job(), None
            case "date":
                return home.date(
                    rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b. %d"]), date(2026, 1, 1)
                ), None
            case "phone":
                return home.phone_number(), None
            case "count":
                return str(rng.randrange(rng.choice([5, 12, 60]))), None
        return rng.choice([f"{rng.randrange(50_000):,}", f"{rng.uniform(0, 99):.2f}"]), None


def blocks(teams: list[str], rng: random.Random) -> Iterator[tuple[list[Line], str]]:
    """Endless, each with its language."""
    while True:
        [language] = rng.choices(list(LANGUAGES), list(LANGUAGES.values()))
        filler = _Filler(language, teams, rng)
        patterns = SIGNATURE if rng.random() < 0.1 else [rng.choice(ROWS)] * rng.randint(2, 6)
        yield [filler.line(pattern) for pattern in patterns], language
