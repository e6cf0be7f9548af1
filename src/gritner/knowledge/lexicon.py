"""Storing a word model as arrays that are searched in place, and opening them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gritner.errors import InputError
from gritner.knowledge.alphabet import FIRST_UPPER, MAX_LENGTH, OTHER, WIDTH, Alphabet
from gritner.knowledge.lexicon_tables import (
    BLOCK,
    LETTER_KINDS,
    Tables,
    count_letters,
    fill_table,
    slot_of,
    word_keys,
)
from gritner.knowledge.words import CLASSES, Pairs, WordModel
from gritner.manifests import Manifest

_BORROWED = ("foreign_keys", "foreign_chance", "letter_model", "foreign_letter_model")


@dataclass(frozen=True)
class LexiconManifest(Manifest):
    KIND, FORMAT = "lexicon", 1

    language: str
    letters: str
    letter_shares: list[float]


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            manifest = LexiconManifest.load(folder)
            self.language, self.alphabet = manifest.language, Alphabet(manifest.letters)
            self.letter_shares = np.array(manifest.letter_shares, float)
            arrays = {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in Tables._fields}
        except (OSError, ValueError, KeyError, EOFError) as error:
            raise InputError(folder, f"the lexicon is damaged ({error}); build it again") from error
        self.tables = Tables(**{name: np.asarray(array) for name, array in arrays.items()})

    @cached_property
    def knows_case(self) -> bool:
        """Whether its words' letter case was counted, and not only guessed from their rarity."""
        return bool((self.tables.capitals[:20000] > 1).any())

    def has(self, word: str) -> bool:
        [key] = word_keys(self.alphabet.encode([word]))
        return bool(self.tables.word_keys[slot_of(self.tables.word_keys, key)])

    def word_model(self) -> WordModel:
        tables = self.tables
        used = np.isfinite(tables.log_prior)
        position = np.cumsum(used) - 1
        filled = tables.pair_keys != 0
        keys = tables.pair_keys[filled].astype(np.int64) - 1
        stored = tables.pair_capitalised[filled].astype(np.float32)
        capitalised = np.where(stored == 0, np.nan, (stored - 1) / 254)
        return WordModel(
            CLASSES + self.alphabet.decode(tables.spelling[used])[len(CLASSES) :],
            np.exp(tables.log_prior[used]),
            tables.forms[used],
            tables.capitals[used],
            tables.name_follows[used],
            Pairs(position[keys >> 32], position[keys & 0xFFFFFFFF], tables.pair_chance[filled], capitalised),
        )

    def save_with(self, model: WordModel, folder: Path) -> None:
        """Save other words with this lexicon's alphabet and its models of unknown and foreign words."""
        borrowed = {name: getattr(self.tables, name) for name in _BORROWED}
        _save(folder, self.language, self.alphabet, model, borrowed)


def save_lexicon(folder: Path, language: str, model: WordModel, foreign: Mapping[str, float]) -> None:
    """`foreign` gives the frequency of common words in the other languages that a text might be in."""
    words = model.words[len(CLASSES) :]
    alphabet = Alphabet.of(words)
    foreign_spelling = alphabet.encode(list(foreign))
    foreign_chance = np.array(list(foreign.values()))
    foreign_keys, slots = fill_table(word_keys(foreign_spelling))
    borrowed = {
        "foreign_keys": foreign_keys,
        "foreign_chance": np.bincount(slots, foreign_chance, len(foreign_keys)).astype(np.float32),
        "letter_model": _letter_model(alphabet.encode(words)),
        "foreign_letter_model": _letter_model(foreign_spelling),
    }
    _save(folder, language, alphabet, model, borrowed)


def _letter_model(spelling: np.ndarray) -> np.ndarray:
    """Four-grams, each order smoothed towards the one below, with room for a stray character."""
    counts = count_letters(spelling, np.ones(len(spelling))).reshape((LETTER_KINDS,) * 4)
    chance = np.full(LETTER_KINDS, 1 / LETTER_KINDS)
    for forgotten in (3, 2, 1, 0):
        order = counts.sum(axis=tuple(range(forgotten)))
        chance = (order + 20 * chance) / (order.sum(axis=-1, keepdims=True) + 20)
    return np.log(0.96 * chance + 0.04 / LETTER_KINDS).astype(np.float32).ravel()


def _save(
    folder: Path, language: str, alphabet: Alphabet, model: WordModel, borrowed: Mapping[str, np.ndarray]
) -> None:
    spelling = alphabet.encode(model.words)
    spelling[: len(CLASSES)] = 0
    lengths = (spelling != 0).sum(axis=1)
    writable = ~((spelling == OTHER) | (spelling >= FIRST_UPPER)).any(axis=1) & (lengths < MAX_LENGTH)
    layout = _lay_out(lengths, model.prior, np.flatnonzero(writable))
    used = layout >= 0
    place = np.full(len(model.words), -1)
    place[layout[used]] = np.flatnonzero(used)

    spelling = spelling[layout] * used[:, None].astype(np.uint8)
    log_prior = np.where(used, np.log(model.prior[layout].clip(1e-12)), -np.inf).astype(np.float32)
    spelt = np.flatnonzero(spelling[:, 0])
    keys, slots = fill_table(word_keys(spelling[spelt]))
    word_index = np.full(len(keys), -1, np.int32)
    word_index[slots] = spelt
    tables = Tables(
        spelling=spelling,
        log_prior=log_prior,
        forms=model.forms[layout].astype(np.float32),
        capitals=model.capitals[layout].astype(np.uint32),
        name_follows=model.name_follows[layout].astype(np.float32),
        block_length=lengths[layout[::BLOCK]].astype(np.int8),
        block_log_prior=log_prior[::BLOCK].copy(),
        block_letters=_block_letters(spelling),
        word_keys=keys,
        word_index=word_index,
        **_pair_tables(model.pairs, place, len(layout)),
        **borrowed,
    )
    folder.mkdir(exist_ok=True)
    for name, array in tables._asdict().items():
        np.save(folder / f"{name}.npy", array)
    uses = sum(np.bincount(column, np.exp(log_prior), FIRST_UPPER) for column in spelling.T)[1:]  # type: ignore[index]
    shares = [0.0, *(uses / uses.sum()).round(6)]
    LexiconManifest(language, alphabet.letters, shares).save(folder)


def _lay_out(lengths: np.ndarray, prior: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The word at each place, or -1: blocks of one length, the likeliest block first, after the classes."""
    blocks = []
    for length in range(1, WIDTH):
        words = kept[lengths[kept] == length]
        words = words[np.argsort(-prior[words], kind="stable")]
        blocks.append(np.pad(words, (0, -len(words) % BLOCK), constant_values=-1).reshape(-1, BLOCK))
    stacked = np.concatenate(blocks)
    classes = np.pad(np.arange(len(CLASSES)), (0, BLOCK - len(CLASSES)), constant_values=-1)
    return np.concatenate([classes, stacked[np.argsort(-prior[stacked[:, 0]], kind="stable")].ravel()])


def _block_letters(spelling: np.ndarray) -> np.ndarray:
    counts = np.zeros((FIRST_UPPER, len(spelling)), np.uint8)
    for column in spelling.T:
        counts[column, np.arange(len(spelling))] += 1
    bits = [np.packbits(row > repeats, bitorder="little") for row in counts for repeats in (0, 1)]
    return np.stack(bits).view("<u8")


def _pair_tables(pairs: Pairs, place: np.ndarray, size: int) -> dict[str, np.ndarray]:
    first, second = place[pairs.first], place[pairs.second]
    kept = (first >= 0) & (second >= 0)
    first, second, chance = first[kept], second[kept], pairs.chance[kept]
    keys, slots = fill_table(((first << 32 | second) + 1).astype(np.uint64))
    capitalised = np.zeros((len(keys), 2), np.uint8)
    capitalised[slots] = np.nan_to_num(1 + np.rint(254 * pairs.capitalised[kept]))
    return {
        "backoff": (1 - np.bincount(first, chance, size)).clip(0.02).astype(np.float32),
        "pair_keys": keys,
        "pair_chance": np.bincount(slots, chance, len(keys)).astype(np.float32),
        "pair_capitalised": capitalised,
    }
