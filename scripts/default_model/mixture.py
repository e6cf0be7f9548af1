"""How much of each source the model reads, and in which forms."""

import random
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, groupby
from pathlib import Path

import layouts
import numpy as np
import sources
import texts
import variation
import wikipedia
from conventions import labelled_sets, open_nationalities
from encoded import TAGS
from variation import PRINTED, TYPED, Line

from gritner.document import Document
from gritner.formats.notes import Notes
from gritner.parallel import batched
from gritner.training.corpus import Sentence, sentences_in, word_count

# Thousands of words. A set that is smaller is read again, with other names and other noise.
WORDS = {
    "uner": 300,
    "reports": 100,
    "wikigold": 60,
    "wnut": 150,
    "wnut dev": 45,
    "tweets": 110,
    "germeval": 240,
    "portuguese": 60,
    "danish": 30,
    "newseye de": 110,
    "newseye fr": 120,
    "newseye sv": 10,
    "sonar": 20,
    "europeana de": 30,
    "europeana fr": 40,
    "europeana nl": 15,
    "wikiner en": 170,
    "wikiner fr": 40,
    "wikiner es": 35,
    "wikiner it": 35,
    "wikiner nl": 30,
}
LAYOUT_WORDS, SCANNED_WORDS = 90_000, 24_000
WIKIPEDIA_WORDS = 1_200_000
MIN_REPEATED_WORDS = 4  # Shorter sentences repeat by chance.
SINGLE_SENTENCES = {"wnut", "wnut dev", "tweets", "germeval"}  # Their neighbours are from other texts.
PASSAGE_WORDS, PART_WORDS = 120, 300_000
PLAIN_SHARE = 0.35  # Of sentences with no name, those that stay where a set is thinned.
RUN_ON = 0.08  # The share of typed passages.
RENAMED = (0.1, 0.55)  # The share of passages, in the first reading and in later ones.

PRINTED_TEXTS = {one.name for one in texts.TEXTS if one.is_printed}

Passage = list[Sentence]
Sets = dict[str, list[Sentence]]
Parts = dict[str, Callable[[], list[Passage]]]  # Each is made on demand, in any process.


def _passages(name: str, sentences: list[Sentence]) -> list[Passage]:
    size = 1 if name in SINGLE_SENTENCES else PASSAGE_WORDS
    documents = (own for _, own in groupby(sentences, lambda one: id(one.document)))
    return [part for own in documents for part in batched(own, size, lambda one: len(one.tokens))]


def is_held_out(text: str) -> bool:
    """For WNUT-17's dev set, which alone has text like that of forums and comments."""
    return not zlib.crc32(text.encode()) % 4


def _varied(name: str, sentences: list[Sentence], rng: random.Random) -> Iterator[Passage]:
    """Endless."""
    language = sentences[0].document.language
    is_printed = name.startswith(("newseye", "sonar", "europeana")) or name in PRINTED_TEXTS
    passages = _passages(name, sentences)
    renamer = variation.Renamer(sentences)
    styles = PRINTED if is_printed else TYPED
    for reading in count():
        for own in rng.sample(passages, len(passages)):
            [style] = rng.choices(list(styles), list(styles.values()))
            is_renamed = rng.random() < RENAMED[reading > 0]
            lines = [Line(one.words, one.targets) for one in own]
            lines = [renamer(line, language, rng) for line in lines] if is_renamed else lines
            lines = [style(line, rng) for line in lines] if style else lines
            if rng.random() < RUN_ON and not is_printed:
                yield variation.passage(variation.run_on(lines), language)
            else:
                yield variation.passage(lines, language) if style or is_renamed else variation.as_written(own)


def _laid_out(work: Path, rng: random.Random) -> Iterator[Passage]:
    teams = sources.TEAMS.file(work, "data/dictionaries/sports.sports_team").read_text("utf-8").splitlines()
    for lines, language in layouts.blocks([one for one in teams if 0 < len(one.split()) < 4], rng):
        style = rng.choice([None] * 7 + [variation.capitals] * 2 + [variation.lower_case])
        yield variation.passage([style(line, rng) for line in lines] if style else lines, language)


def _scanned(sentences: list[Sentence], rng: random.Random) -> Iterator[Passage]:
    sure = [one for one in sentences if one.spans and one.targets.max(axis=1).min() > variation.SURE]
    parts = batched(rng.sample(sure, len(sure)), SCANNED_WORDS // 3, lambda one: len(one.tokens))
    for level, part in zip((2, 3, 4), parts, strict=False):
        for lines in batched(variation.scanned(part, level), PASSAGE_WORDS, lambda line: len(line.words)):
            yield variation.passage(lines, "en")


def _first(passages: Iterator[Passage], words: int) -> list[Passage]:
    return next(batched(passages, words, word_count))


def _letters(words: list[str]) -> str:
    return "".join(filter(str.isalnum, "".join(words).lower()))


def without_tests(sets: Sets, tests: Iterable[Document]) -> Sets:
    """Sets that are drawn from Wikipedia or Twitter may share sentences with those that we score on."""
    banned = {
        _letters(one.token_texts(tokens))
        for one in tests
        for tokens in one.sentences
        if len(tokens) >= MIN_REPEATED_WORDS
    }
    return {name: [one for one in own if _letters(one.words) not in banned] for name, own in sets.items()}


def evidence_sets(work: Path, articles: Path) -> Sets:
    """With people's labels, or the news model's, as evidence. What is held out is not here."""
    sets = labelled_sets(work) | {"reports": wikipedia.reports(articles, 160_000, work)}
    open_nationalities(sets["tweets"] + sets["wnut"], sets["wikigold"] + sets["reports"] + sets["wikiner en"])
    return sets | {"wnut dev": [one for one in sets["wnut dev"] if not is_held_out(one.text)]}


def plain_sets(work: Path, articles: Path) -> Sets:
    """Their evidence leaves every tag open."""

    def read(given: Iterator[str], language: str, words: int) -> list[Sentence]:
        own = (sentences_in([Document(text, language=language)], Notes()) for text in given)
        sentences = [one for passage in _first(own, words) for one in passage]
        for sentence in sentences:
            sentence.targets = np.ones((len(sentence.tokens), len(TAGS)), np.float32)
        return sentences

    return {"wikipedia": read(wikipedia.openings(articles), "en", WIKIPEDIA_WORDS)} | {
        one.name: read(one.read(one.source, work), one.language, one.words) for one in texts.TEXTS
    }


def _thinned(sentences: list[Sentence], rng: random.Random) -> list[Sentence]:
    return [one for one in sentences if one.spans or rng.random() < PLAIN_SHARE]


def labelled_parts(sets: Sets, work: Path) -> Parts:
    def varied(name: str) -> list[Passage]:
        rng, is_sparse = random.Random(name), sets[name][0].document.language != "en" and name != "germeval"
        return _first(
            _varied(name, _thinned(sets[name], rng) if is_sparse else sets[name], rng), 1000 * WORDS[name]
        )

    return {name: partial(varied, name) for name in WORDS} | {
        "layouts": lambda: _first(_laid_out(work, random.Random(0)), LAYOUT_WORDS),
        "scanned": lambda: list(_scanned(sets["wikigold"] + sets["reports"], random.Random(0))),
    }


def plain_parts(sets: Sets) -> Parts:
    def varied(name: str, sentences: list[Sentence]) -> list[Passage]:
        return _first(_varied(name, sentences, random.Random(name)), word_count(sentences))

    return {
        f"{name} {number}": partial(varied, name, some)
        for name, sentences in sets.items()
        for number, some in enumerate(batched(sentences, PART_WORDS, lambda one: len(one.tokens)))
    }
