"""Turning counts of a user's text and names into a lexicon, on top of the built-in one."""

from collections.abc import Iterable
from itertools import compress, islice
from pathlib import Path

import numpy as np

from gritner.knowledge.builtin import builtin_lexicon
from gritner.knowledge.word_counts import WordCounts, commonest
from gritner.knowledge.words import (
    BOUNDARY,
    CLASSES,
    LOWER,
    NAME,
    NAME_FOLLOWS,
    TITLE,
    UNKNOWN,
    Pairs,
    WordModel,
    capitals_of,
    form_of,
    mix,
)

MAX_KEPT_PAIRS = 4_000_000
# A source's largest weight in the prior, and the number of words at which it gets half of that.
TEXT_WEIGHT, TEXT_HALF = 0.6, 50_000
NAMES_WEIGHT, NAMES_HALF = 0.04, 2_000
_DISCOUNT = 0.75


def build_lexicon(
    folder: Path, batches: Iterable[list[str]], names: Iterable[tuple[str | None, str]], language: str
) -> None:
    """`batches` hold sentences. Each name comes with its type, which repair has no use for."""
    builtin = builtin_lexicon(language)
    text, listed = WordCounts(), WordCounts()
    for sentences in batches:
        text.add(sentences)
    model = with_text(builtin.word_model(), text.finish(), TEXT_WEIGHT, TEXT_HALF)
    del text
    spelt = (name.title() if name.islower() else name for _, name in names)
    while batch := list(islice(spelt, 20_000)):
        listed.add(batch)
    if size := listed.finish().totals.sum():
        model = mix(model, _word_model(listed, are_names=True), NAMES_WEIGHT * size / (size + NAMES_HALF))
    builtin.save_with(model, folder)


def with_text(base: WordModel, counts: WordCounts, weight: float, half: float, least: int = 1) -> WordModel:
    """Mix in the words and pairs of running text that were seen at least `least` times."""
    if not (size := counts.totals.sum()):
        return base
    extra = _word_model(counts, least=least)
    seen = extra.prior * size
    return mix(base, extra, weight * size / (size + half), min(1.5 * weight, 0.9) * seen / (seen + 20))


def _word_model(counts: WordCounts, are_names: bool = False, least: int = 1) -> WordModel:
    index = {word: position for position, word in enumerate(CLASSES)}
    word = np.array([index.setdefault(spelling.lower(), len(index)) for spelling in counts.spellings])
    form = np.array([form_of(spelling) for spelling in counts.spellings])
    form[NAME] = TITLE
    size = len(index)
    totals = np.bincount(word, counts.totals, size)

    # A capital at the start of a sentence says little about the word.
    opens = (counts.firsts == BOUNDARY) & (not are_names)
    inside = counts.totals - 0.97 * np.bincount(counts.seconds[opens], counts.pair_totals[opens], len(word))
    forms = np.bincount(3 * word + form, inside, 3 * size).reshape(size, 3) + 1e-4
    capitals = np.ones(size, np.uint32)
    titled = np.flatnonzero(form == TITLE)
    for spelling in titled[np.argsort(counts.totals[titled], kind="stable")].tolist():  # The commonest stays.
        capitals[word[spelling]] = capitals_of(counts.spellings[spelling]) or 1

    is_name = form != LOWER
    named = np.stack([is_name[counts.firsts], is_name[counts.seconds]], axis=1)
    first, second = word[counts.firsts], word[counts.seconds]
    # Unseen pairs resemble the distinct pairs, not the frequent ones.
    row = 2 * first + named[:, 0]
    followers = np.bincount(row, minlength=2 * size).reshape(size, 2)
    name_followers = np.bincount(row, named[:, 1], 2 * size).reshape(size, 2)
    name_follows = (name_followers + 1.5 * np.array(NAME_FOLLOWS)) / (followers + 1.5)
    name_follows[BOUNDARY] = NAME_FOLLOWS

    pairs = _pairs(first, second, counts.pair_totals, named, totals, least)
    prior = np.where(totals >= least, totals - 0.5, 0) / totals.sum()
    prior[BOUNDARY] *= not are_names
    if are_names:  # A list does not show what surrounds a name.
        pairs = pairs.only((pairs.first > UNKNOWN) & (pairs.second != BOUNDARY))
    else:
        rare = named[:, 0] & ~named[:, 1] & (totals[first] < 2e-5 * totals.sum() + 3)
        pairs = _with_name_row(pairs, np.bincount(second[rare], counts.pair_totals[rare], size))
    forms /= forms.sum(axis=1, keepdims=True)
    kept = (totals >= least) | (np.arange(size) < len(CLASSES))  # A lexicon must not give away the others.
    pairs, place = pairs.only(kept[pairs.first] & kept[pairs.second]), np.cumsum(kept) - 1
    pairs.first, pairs.second = place[pairs.first], place[pairs.second]
    words = list(compress(index, kept))
    return WordModel(words, prior[kept], forms[kept], capitals[kept], name_follows[kept], pairs)


def _pairs(
    first: np.ndarray, second: np.ndarray, seen: np.ndarray, named: np.ndarray, totals: np.ndarray, least: int
) -> Pairs:
    """Absolute discounting. Of pairs seen equally often, those inside names are the last to be dropped."""
    pairs = Pairs(first, second, seen.astype(np.float32), named.astype(np.float32)).summed()
    in_name = pairs.capitalised.min(axis=1) > 0.5
    pairs = pairs.only(commonest(pairs.chance + in_name, MAX_KEPT_PAIRS) & (pairs.chance >= least))
    pairs.chance = (pairs.chance - _DISCOUNT) / totals[pairs.first]
    return pairs


def _with_name_row(pairs: Pairs, after_names: np.ndarray) -> Pairs:
    second = np.flatnonzero(after_names > 2)
    chance = 0.9 * (after_names[second] - 2) / (after_names.sum() + 1)
    row = Pairs(np.full(len(second), NAME), second, chance, np.full((len(second), 2), np.nan, np.float32))
    return pairs.only(pairs.first != NAME) + row
