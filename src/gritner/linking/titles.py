"""What a word in a person's name is: a title, a particle, a suffix or a forename written short.

The vocabulary is nameparser's, with the German and French titles that it lacks.
"""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from gritner.linking.words import folded

# These tell two people of one surname apart. An office, a trade or a style such as Excellency does not.
_DISTINGUISHING = {"academic", "military", "nobility", "religious", "salutation"}
_GENDERED_LANGUAGES = ("mul", "en", "de", "fr", "es", "it", "nl", "pt", "sv", "da")
_MORE = {
    "m": "abbe comte duc duke earl empereur erzherzog grossherzog kaiser konig "
    "pape papst pfarrer roi vicomte",
    "f": "duchess erzherzogin furstin herzogin imperatrice kaiserin konigin princesse prinzessin reine",
    "": "commandant feldmarschall hauptmann leutnant marechal marschall oberst",
}
_MORE_OFFICES = "bundeskanzler bundesrat burgermeister citizen depute kanzler ministerprasident ministre "
_MORE_OFFICES += "nationalrat prasident"
_SAME_AS = {"mister": "mr", "docteur": "dr", "doctor": "dr", "doktor": "dr", "capitaine": "captain"}
_SAME_AS |= {"herren": "herr", "hrn": "herr", "herrn": "herr", "mm": "monsieur", "messrs": "mr"}
_SAME_AS |= {"lieut": "lieutenant", "frl": "fraulein"}
_GENERATIONS = dict.fromkeys(["jr", "jnr", "jun", "junior"], "jr") | dict.fromkeys(
    ["sr", "snr", "senior"], "sr"
)
_FEMININE_ENDINGS = ("a", "ette", "elle", "ienne", "ine", "beth")
_FEMININE = """agnes alice alison amy anne annie beatrice betty brigitte carol caroline charlotte claire
    daisy deborah diane dorothy edith eleanor elise ellen emily esther ethel eve evelyn fanny florence frances
    gertrud gertrude grace hannah harriet heidi helen helene hillary ingrid irene isabel jane janet jeanne
    jennifer jenny joan judith julie karen karin kate kathleen louise lucy mabel margaret margarete marguerite
    marie marion mary maud nancy nicole rachel rose ruth sally sarah sharon sophie susan susanne sylvie"""


class Title(NamedTuple):
    identity: str  # The same for Gen. and General. Empty if it does not tell people apart.
    gender: str = ""
    is_also_a_name: bool = False


@cache
def _lexicon() -> Any:
    from nameparser import Lexicon

    return Lexicon.default()


@cache
def _notable_words() -> frozenset[str]:
    kinds = ("title", "particle", "suffix", "given", "spelling")
    return frozenset().union(
        *(_lexicon().words(kind=kind) for kind in kinds), _more_titles(), _SAME_AS, _GENERATIONS
    )


def is_plain(word: str) -> bool:
    """A quick test that passes most forenames and surnames, and nothing else that a name may hold."""
    plain, notable = word.lower(), _notable_words()
    return (
        word.isascii()
        and word.isalpha()
        and word[1:].islower()
        and word[0].isupper()
        and plain not in notable
        and plain.removesuffix("s") not in notable
    )


@lru_cache(1 << 16)
def _readings(word: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each kind of thing that the word may be, with its category and properties."""
    return {one.kind: (one.category, dict(one.properties)) for one in _lexicon().readings_of(word)}


@cache
def _genders() -> dict[str, str]:
    """nameparser's vocabulary files give a title's gender, which its Lexicon leaves out."""
    found = {}
    for language in _GENDERED_LANGUAGES:
        path = files("nameparser") / f"vocab/{language}.toml"
        for entry in tomllib.loads(path.read_text("utf-8"))["word"]:
            for kind in ("salutation", "nobility"):
                if isinstance(entry.get(kind), dict) and entry[kind].get("gender") in ("m", "f"):
                    found[folded(entry["text"])] = entry[kind]["gender"]
    return found


@cache
def _more_titles() -> dict[str, Title]:
    titles = {word: Title(word, gender) for gender, words in _MORE.items() for word in words.split()}
    return titles | dict.fromkeys(_MORE_OFFICES.split(), Title(""))


@lru_cache(1 << 16)
def title_of(word: str) -> Title | None:
    plain = folded(word).strip(".")
    plain = _SAME_AS.get(plain, plain)
    if plain in _more_titles():
        return _more_titles()[plain]
    readings = _readings(plain) or _readings(word.lower())
    kind = next((kind for kind, (category, _) in readings.items() if category == "title"), None)
    if kind is None and len(plain) > 5 and plain.endswith("s") and not plain.endswith("ss"):
        title = title_of(plain[:-1])  # A plural or a German genitive.
        return title if title and title.identity else None
    if kind is None or "saint" in readings or len(plain) < 2:
        return None
    is_also_a_name = "given" in readings or "family" in readings
    if kind not in _DISTINGUISHING:
        return Title("", "", is_also_a_name)
    identity = folded(readings[kind][1].get("same_as", plain))
    gender = (
        (_genders().get(plain) or _genders().get(identity, "")) if kind in ("salutation", "nobility") else ""
    )
    return Title(_SAME_AS.get(identity, identity), gender, is_also_a_name)


def _has(word: str, category: str) -> bool:
    return any(found == category for found, _ in _readings(word.lower()).values())


def is_particle(word: str) -> bool:
    return _has(word, "particle")


def is_suffix(word: str) -> bool:
    return _has(word, "suffix")


def generation_of(word: str) -> str | None:
    return _GENERATIONS.get(folded(word).strip("."))


def forename_in_full(plain: str) -> str:
    if plain not in _notable_words():
        return plain
    return str(_readings(plain).get("given", ("", {}))[1].get("same_as", plain))


@cache
def _feminine_forenames() -> set[str]:
    listed = _FEMININE.split()
    spellings = (_readings(name).get("spelling", ("", {}))[1].get("spelling_of", ()) for name in listed)
    return set(listed).union(*spellings)


def is_feminine(forename: str) -> bool:
    return len(forename) > 2 and (forename.endswith(_FEMININE_ENDINGS) or forename in _feminine_forenames())
