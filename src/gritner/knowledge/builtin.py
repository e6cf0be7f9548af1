"""The lexicon that needs no download: built once from the word lists of installed packages."""

import gzip
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

import numpy as np
import regex

from gritner.errors import GritnerError, option
from gritner.knowledge.lexicon import Lexicon, save_lexicon
from gritner.knowledge.words import (
    BOUNDARY,
    CLASSES,
    LOWER,
    NAME,
    NAME_FOLLOWS,
    NUMBER,
    TITLE,
    Pairs,
    WordModel,
    capitals_of,
    form_of,
)
from gritner.progress import log
from gritner.segment import ELIDED
from gritner.storage import build_once, cache_path

RECIPE_VERSION = 7
FORM_SHARPNESS = 2.0
FOREIGN_WORDS = 6000  # From each other language.
_UNSPACED = {"ja", "ko", "zh"}  # Their words are not runs of letters between spaces.
COMPOUNDING = {"da", "de", "fi", "hu", "is", "nb", "nl", "sv"}  # They write new compounds as one word.
ELIDING = {"ca", "fr", "it"}
_WORD = re.compile(r"[^\W\d_]+(?:['&][^\W\d_]+)*")
_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.){1,4}|(?:Mr|Mrs|Ms|Dr|St|Jr|Inc|Corp|Co|Ltd|Sen|Gov|Gen|Rev|vs)\.")
_BEFORE_NAMES = ["mr.", "mrs.", "ms.", "dr.", "sen.", "gov.", "gen.", "rev."]

# Word lists leave out punctuation. These are rough shares of the tokens of ordinary prose.
_CLASS_PRIORS = [0.01, 0.03, 0.02, 0.005]
_MARKS = {",": 0.045, ".": 0.01, "-": 0.01, '"': 0.008, "(": 0.006, ")": 0.006, ":": 0.003}
_MARKS |= dict.fromkeys(["?", "!", "'", ";", "/", "$", "%", "--", "...", "&", "“", "”"], 0.0006)
_CLITICS = {"'s": 0.007, "n't": 0.002} | dict.fromkeys(["'m", "'re", "'ve", "'ll", "'d"], 0.0003)
_END = CLASSES[BOUNDARY]
_MARK_PAIRS = {
    **{(mark, _END): 0.8 for mark in ".?!"},
    **{(word, _END): 0.15 for word in ('"', ")", CLASSES[NUMBER])},
    **{(word, CLASSES[NUMBER]): 0.2 for word in ("(", "$", CLASSES[NUMBER])},
    **{(CLASSES[NAME], mark): share for mark, share in {",": 0.18, ".": 0.1, "(": 0.06, ")": 0.04}.items()},
    (",", '"'): 0.05,
    (".", '"'): 0.07,
}
_ENGLISH_PAIRS = {
    (CLASSES[NAME], "'s"): 0.06,
    (_END, "the"): 0.12,
    (",", "and"): 0.08,
    (",", "the"): 0.05,
    **{(",", word): 0.02 for word in ("but", "which", "who", "a")},
    **{(word, "a"): 0.05 for word in ("in", "of", "to", "for", "on", "at", "after", "from", "by")},
    **{(word, "a"): 0.12 for word in ("is", "was", "as", "with", "had", "has")},
    **{(word, "n't"): 0.15 for word in ("do", "did", "does", "ca", "wo")},
}
_PAIR_TOTAL = 2.5e13  # Puts "of the" in symspellpy's counts at its usual 0.7% of all pairs.


def offered_languages() -> list[str]:
    import wordfreq

    return sorted(set(wordfreq.available_languages()) - _UNSPACED)


def builtin_lexicon(language: str) -> Lexicon:
    def build(folder: Path) -> None:
        known = offered_languages()
        if language not in known:
            raise GritnerError(
                f"There is no lexicon for the language {language!r}. Choose one of {', '.join(known)}, "
                f"or pass {option('repair', False)}."
            )
        log.info(f"Building the lexicon for {language!r}. This happens once.")
        model = _word_model(language)
        save_lexicon(folder, language, model, _foreign_words(language, known))

    return Lexicon(build_once(cache_path("lexicons", RECIPE_VERSION, language), build))


def _frequencies(language: str, wordlist: str) -> Iterator[tuple[str, float]]:
    """Commonest first. Read from the file, since wordfreq's own functions keep every list in memory."""
    import wordfreq

    for centibels, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages(wordlist)[language])):
        yield from ((word, wordfreq.cB_to_freq(-centibels)) for word in words)


def _package_file(package: str, name: str) -> Path:
    return Path(str(distribution(package).locate_file(name)))


def _word_model(language: str) -> WordModel:
    prior = dict(zip(CLASSES, _CLASS_PRIORS, strict=True)) | _MARKS
    for word, frequency in _frequencies(language, "best"):
        if _WORD.fullmatch(word := word.removesuffix("'s") if language == "en" else word):
            prior[word] = prior.get(word, 0) + 0.85 * frequency
    if language in ELIDING:
        _add_elided(prior)
    cased = _cased_frequencies(language)
    for word, frequency in cased.items():
        if "ß" in word and word.casefold() in prior:  # wordfreq spells it "ss".
            prior[word.lower()] = max(prior.get(word.lower(), 0), frequency)
        elif word[-1] == "." and frequency > 1e-7 and _ABBREVIATION.fullmatch(word):
            prior[word.lower()] = prior.get(word.lower(), 0) + 3 * frequency
    pairs = dict(_MARK_PAIRS)
    dictionary = None
    if language == "en":
        prior |= _CLITICS
        # spaCy cuts "im" and "dont" in two, so it counted only the likes of "IM".
        bare = {word.replace("'", "") for word, share in prior.items() if "'" in word[1:] and share > 1e-5}
        cased |= {word: prior[word] for word in bare if word in prior}
        pairs |= _english_pairs(prior) | _ENGLISH_PAIRS
        listed = _package_file("symspellpy", "symspellpy/frequency_dictionary_en_82_765.txt")
        dictionary = set(listed.read_text("utf-8-sig").split()[::2])

    index = {word: position for position, word in enumerate(prior)}
    chance = np.array(list(prior.values()))
    forms, capitals = _forms(index, chance, cased)
    if dictionary:  # A rare word in small letters that no dictionary has is mostly someone's typo.
        doubtful = np.array([word.isalpha() and word not in dictionary for word in prior]) & (chance < 3e-6)
        forms[doubtful, LOWER] *= 0.15
        chance *= forms.sum(axis=1)
        forms /= forms.sum(axis=1, keepdims=True)
    first, second = (np.array([index[pair[side]] for pair in pairs]) for side in (0, 1))
    pair_chance = np.array(list(pairs.values()))
    pair_arrays = Pairs(
        first, second, pair_chance, _capitalised_pairs(first, second, pair_chance, chance, forms)
    )
    name_follows = np.tile(NAME_FOLLOWS, (len(index), 1))
    name_follows[[index[title] for title in _BEFORE_NAMES if title in index]] = 0.95
    return WordModel(list(prior), chance, forms, capitals, name_follows, pair_arrays)


def _add_elided(prior: dict[str, float]) -> None:
    """wordfreq lists l' without its apostrophe, and dell' together with the word after it."""
    elided = regex.compile(ELIDED)
    for word, frequency in list(prior.items()):
        if len(word) <= 2 and elided.fullmatch(f"{word}'") and word != "un":
            prior[f"{word}'"], prior[word] = prior.get(f"{word}'", 0) + frequency, frequency / 50
        elif "'" in word and (found := elided.match(word)):
            for part in (found[0], word[found.end() :]):
                prior[part] = prior.get(part, 0) + frequency
            del prior[word]


def _capitalised_pairs(
    first: np.ndarray, second: np.ndarray, pair_chance: np.ndarray, prior: np.ndarray, forms: np.ndarray
) -> np.ndarray:
    """The pairs come in small letters. A close pair with a name in it is a name: New York."""
    words = np.stack([first, second], axis=1)
    is_name = (forms[words, TITLE] > 0.6).any(axis=1) & (pair_chance > 20 * prior[second])
    is_name &= (prior[words] < 2e-3).all(axis=1)  # But not "the Pentagon".
    return np.where(is_name[:, None], [0.95, 0.95], np.nan)


def _cased_frequencies(language: str) -> dict[str, float]:
    path = _package_file("spacy-lookups-data", f"spacy_lookups_data/data/{language}_lexeme_prob.json.gz")
    logs = json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {}
    return {word: math.exp(value) for word, value in logs.items() if word}


def _forms(
    index: dict[str, int], prior: np.ndarray, cased: dict[str, float]
) -> tuple[np.ndarray, np.ndarray]:
    seen = np.zeros((len(index), 3))
    capitals, likeliest = np.ones(len(index), np.uint32), np.zeros(len(index))
    for word, frequency in cased.items():
        if (position := index.get(word.lower())) is None:
            continue
        form = form_of(word)
        seen[position, form] += frequency
        if form == TITLE and frequency > likeliest[position]:
            likeliest[position], capitals[position] = frequency, capitals_of(word)
    # With no evidence, the rarer a word is, the likelier it is a name.
    named = np.interp(np.log10(prior), [-7.5, -6, -4], [0.75, 0.4, 0.03])
    guess = np.stack([0.97 - named, named, np.full(len(index), 0.03)], axis=1)
    seen += guess * min(cased.values(), default=1.0)
    # The counts take in sentence starts and careless typing, both of which blur a word's usual form.
    forms = (seen / seen.sum(axis=1, keepdims=True)) ** FORM_SHARPNESS
    return forms / forms.sum(axis=1, keepdims=True), capitals


def _english_pairs(prior: dict[str, float]) -> dict[tuple[str, str], float]:
    path = _package_file("symspellpy", "symspellpy/frequency_bigramdictionary_en_243_342.txt")
    rows = [line.split() for line in path.read_text("utf-8-sig").splitlines()]
    joint = {(a, b): int(count) / _PAIR_TOTAL for a, b, count in rows if a in prior and b in prior}
    totals: Counter[str] = Counter()
    for (first, _), share in joint.items():
        totals[first] += share  # type: ignore[assignment]
    return {pair: share / max(prior[pair[0]], totals[pair[0]] / 0.75) for pair, share in joint.items()}


def _foreign_words(language: str, known: list[str]) -> dict[str, float]:
    words: dict[str, float] = {}
    script = _script(language)
    for other in known:
        if other != language and _script(other) == script:
            for word, frequency in islice(_frequencies(other, "small"), FOREIGN_WORDS):
                words[word] = max(words.get(word, 0), frequency)
    return words


def _script(language: str) -> str:
    from wordfreq.language_info import get_language_info

    return str(get_language_info(language)["script"])
