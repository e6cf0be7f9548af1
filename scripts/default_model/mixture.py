"""How much of each source the model reads, and in which forms."""

import random
import zlib
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import Path

import layouts
import sources
import teaching
import variation
from conventions import labelled_sets, open_nationalities
from variation import PRINTED, TYPED, Line

from gritner.document import Document
from gritner.parallel import batched
from gritner.training.corpus import Sentence, word_count

# Thousands of words in each of three stages. A set that is smaller is read again, with other names and noise.
# The second stage leans to English organisations, and the third to people's labels.
WORDS = {
    "web": (105, 130, 0),
    "news": (30, 45, 0),
    "wikipedia": (42, 40, 0),
    "reports": (0, 80, 78),
    "novels": (10, 8, 0),
    "wikigold": (27, 35, 47),
    "wnut": (36, 35, 117),
    "wnut dev": (15, 15, 35),
    "tweets": (44, 45, 86),
    "portuguese": (23, 14, 47),
    "danish": (12, 8, 23),
    "newseye de": (30, 14, 86),
    "newseye fr": (42, 20, 94),
    "newseye sv": (4, 2, 8),
    "sonar": (12, 8, 16),
    "europeana de": (25, 10, 23),
    "europeana fr": (25, 12, 31),
    "europeana nl": (9, 4, 12),
    "uner dev": (30, 45, 0),
    "germeval dev": (63, 70, 0),
    "uner": (0, 0, 234),
    "germeval": (0, 0, 187),
    "wikiner en": (0, 0, 133),
    "wikiner fr": (0, 0, 31),
    "wikiner es": (0, 0, 27),
    "wikiner it": (0, 0, 27),
    "wikiner nl": (0, 0, 23),
    "layouts": (21, 20, 70),
    "scanned": (10, 0, 19),
}
MIN_REPEATED_WORDS = 4  # Shorter sentences repeat by chance.
SINGLE_SENTENCES = {
    "wnut",
    "wnut dev",
    "tweets",
    "germeval",
    "germeval dev",
}  # Their neighbours are from other texts.
HELD_OUT = {"uner dev": 4, "wnut dev": 4, "germeval dev": 7}  # One passage in so many is kept for dev scores.
PASSAGE_WORDS = 120
PLAIN_SHARE = 0.35  # Of sentences with no name in old newspapers and the smaller languages, those that stay.
RUN_ON = 0.08  # The share of typed passages.
RENAMED = (0.1, 0.55)  # The share of passages, in the first reading and in later ones.

Passage = list[Sentence]


def _passages(name: str, sentences: list[Sentence]) -> list[Passage]:
    size = 1 if name in SINGLE_SENTENCES else PASSAGE_WORDS
    documents = (own for _, own in groupby(sentences, lambda one: id(one.document)))
    return [part for own in documents for part in batched(own, size, lambda one: len(one.tokens))]


def _is_held_out(name: str, passage: Passage) -> bool:
    return name in HELD_OUT and not zlib.crc32(passage[0].text.encode()) % HELD_OUT[name]


def held_out(work: Path) -> dict[str, list[Passage]]:
    sets = labelled_sets(work)
    return {
        name: [one for one in _passages(name, sets[name]) if _is_held_out(name, one)] for name in HELD_OUT
    }


def _varied(name: str, sentences: list[Sentence], rng: random.Random) -> Iterator[Passage]:
    language, is_printed = sentences[0].document.language, name.startswith(("newseye", "sonar", "europeana"))
    if language != "en" and not name.startswith("germeval"):
        sentences = [one for one in sentences if one.spans or rng.random() < PLAIN_SHARE]
    passages = [one for one in _passages(name, sentences) if not _is_held_out(name, one)]
    renamer = variation.Renamer([sentence for one in passages for sentence in one])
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


def _scanned(sentences: list[Sentence], words: int, rng: random.Random) -> Iterator[Passage]:
    sure = [one for one in sentences if one.spans and ((one.targets > 0).sum(axis=1) == 1).all()]
    parts = batched(rng.sample(sure, len(sure)), words // 3, lambda one: len(one.tokens))
    for level, part in zip((2, 3, 4), parts, strict=False):
        for lines in batched(variation.scanned(part, level), PASSAGE_WORDS, lambda line: len(line.words)):
            yield variation.passage(lines, "en")


def _without_tests(sets: dict[str, list[Sentence]], tests: Iterable[Document]) -> dict[str, list[Sentence]]:
    """Sets that are drawn from Wikipedia or Twitter may share sentences with those that we score on."""

    def letters(words: list[str]) -> str:
        return "".join(filter(str.isalnum, "".join(words).lower()))

    sentences = (one.token_texts(tokens) for one in tests for tokens in one.sentences)
    banned = {letters(words) for words in sentences if len(words) >= MIN_REPEATED_WORDS}
    return {name: [one for one in own if letters(one.words) not in banned] for name, own in sets.items()}


def training_sentences(work: Path, wikipedia: Path, tests: list[Document], stage: int) -> list[Sentence]:
    sets = labelled_sets(work) | {
        "web": teaching.taught("web", teaching.web_text(work), 120_000, work),
        "news": teaching.taught("news", teaching.news_and_speech(work), 40_000, work),
        "wikipedia": teaching.taught("wikipedia", teaching.wikipedia(wikipedia), 60_000, work),
        "novels": teaching.taught("novels", teaching.novels(work), 20_000, work),
        "reports": teaching.reports(wikipedia, 160_000, work),
    }
    sets = _without_tests(sets, tests)
    open_nationalities(sets["tweets"] + sets["wnut"], sets["wikigold"] + sets["wikipedia"] + sets["web"])
    rng, passages = random.Random(stage), []
    words = {name: 1000 * thousands[stage] for name, thousands in WORDS.items()}
    streams = {name: _varied(name, own, rng) for name, own in sets.items()} | {
        "layouts": _laid_out(work, rng)
    }
    streams["scanned"] = _scanned(sets["novels"] + sets["news"] + sets["wikigold"], words["scanned"], rng)
    for name, stream in streams.items():
        passages += next(batched(stream, words[name], word_count)) if words[name] else []
    return [sentence for one in passages for sentence in one]
