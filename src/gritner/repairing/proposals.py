"""The changes that the lattice suggests, each of which the chooser then judges."""

from typing import NamedTuple
from unicodedata import category

import numpy as np

from gritner.knowledge.alphabet import OTHER
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.lexicon_tables import word_keys
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.error_model import NO_EDIT
from gritner.repairing.estimation import Estimate
from gritner.repairing.shortlist import CASELESS, FIXED, FREE
from gritner.repairing.slots import Layout, plain_letters
from gritner.repairing.spacing import MAX_PIECES

# KEEP proposes the word as it stands. UNWRAP joins a word that a hyphen and a space divide.
KEEP, RESPELL, RECASE, SPLIT, JOIN, JOIN_TOUCHING, UNWRAP = range(7)
# These bound the work: less likely readings, and further ones for the same words, are not proposed.
LEAST_POSTERIOR, LEAST_FOR_SPACING, MOST_RIVALS = 3e-3, 1e-5, 3
LEAST_FOR_CASE = 0.1
# In a text with more edits a character than NOISY, so little doubt about a capital makes a word doubtful.
NOISY, LEAST_FOR_CAPITAL = 0.02, 0.01

PROPOSAL = np.dtype(
    [
        ("first", "i8"),  # The words that it replaces, by their places in the stretch.
        ("stop", "i8"),
        ("start", "i8"),  # Their place in the text.
        ("end", "i8"),
        ("kind", "i8"),
        ("posterior", "f8"),
        ("case_chance", "f8"),  # Of its letter case, given its letters.
        ("rank", "i8"),  # Among the changes to the same words.
        ("edges", "i8", (MAX_PIECES,)),  # In the lattice, padded with -1. Only a split has several.
    ]
)


class Proposals(NamedTuple):
    rows: np.ndarray  # Each doubtful word has a KEEP among them.
    texts: list[str]
    unchanged: np.ndarray  # [words]: each word's KEEP, doubtful or not.


def propose(text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate) -> Proposals:
    whole = _one_word_readings(layout, estimate)
    unchanged = whole[whole["kind"] == KEEP]
    rows = np.concatenate([whole[whole["kind"] != KEEP], _splits(layout, estimate)])
    rows = rows[np.lexsort((-rows["posterior"], rows["stop"], rows["first"]))]
    places = rows["first"] << 32 | rows["stop"]
    rows["rank"] = np.arange(len(rows)) - np.searchsorted(places, places)
    may_be_unlikely = (rows["kind"] >= SPLIT) & (rows["rank"] == 0)
    least = np.where(may_be_unlikely, LEAST_FOR_SPACING, LEAST_POSTERIOR)
    least[rows["kind"] == RECASE] = LEAST_FOR_CASE
    rows = rows[(rows["posterior"] > least) & (rows["rank"] < MOST_RIVALS)]

    texts = _texts(text, lexicon, layout, estimate, rows)
    written = [text[start:end] for start, end in rows[["start", "end"]].tolist()]
    allowed = [_is_allowed(old, new, lexicon) for old, new in zip(written, texts, strict=True)]
    rows, texts = (
        rows[np.array(allowed, bool)],
        [new for new, kept in zip(texts, allowed, strict=True) if kept],
    )
    covered = np.zeros(len(unchanged) + 1, int)
    np.add.at(covered, rows["first"], 1)
    np.add.at(covered, rows["stop"], -1)
    keeps = unchanged[(np.cumsum(covered)[:-1] > 0) | _may_have_wrong_case(layout, estimate)]
    texts += [text[start:end] for start, end in keeps[["start", "end"]].tolist()]
    return Proposals(np.concatenate([rows, keeps]), texts, unchanged)


def _may_have_wrong_case(layout: Layout, estimate: Estimate) -> np.ndarray:
    """Words that may have no better reading, but whose first letter the noise may have reached."""
    spelling = layout.words["spelling"]
    written = estimate.candidates[["word", "form"]][estimate.written[spelling]]
    doubt = abs(estimate.capitals - (written["form"] != LOWER))
    is_open = (written["word"] <= UNKNOWN) | (doubt > LEAST_FOR_CAPITAL)
    return is_open & (layout.modes[spelling] == FREE) & (estimate.rates.sum() > NOISY)


def _rows(slots: np.ndarray, edges: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    rows = np.zeros(len(slots), PROPOSAL)
    rows["first"], rows["stop"] = slots["source"] // MAX_PIECES, -(-slots["target"] // MAX_PIECES)
    rows["start"], rows["end"], rows["posterior"] = slots["start"], slots["end"], posterior
    rows["edges"] = -1
    rows["edges"][:, 0] = edges
    return rows


def _one_word_readings(layout: Layout, estimate: Estimate) -> np.ndarray:
    """In the text's order. Edges that differ only in letter case are one reading, in its likeliest case."""
    lattice, candidates = estimate.lattice, estimate.candidates
    sizes = layout.slots["target"] - layout.slots["source"]
    edges = np.flatnonzero(sizes[lattice.slot] >= MAX_PIECES)
    slot, candidate, posterior = lattice.slot[edges], lattice.candidate[edges], estimate.posterior[edges]
    spelling = layout.slots["spelling"][slot]
    keys = word_keys(np.ascontiguousarray(candidates["meant"]))[candidate]
    is_edited = candidates["edits"][candidate, 0] != NO_EDIT
    is_recased = is_edited & (keys == word_keys(layout.codes)[spelling])
    kind = np.select([is_recased, is_edited], [RECASE, RESPELL], KEEP)
    is_join = sizes[slot] > MAX_PIECES
    kind[is_join] = layout.join_kinds(JOIN, JOIN_TOUCHING, UNWRAP)[slot[is_join]]

    place = layout.slots["source"][slot] << 32 | layout.slots["target"][slot]
    word = np.unique(np.where(kind == KEEP, 0, keys), return_inverse=True)[1]
    place_number = np.unique(place, return_inverse=True)[1]
    group = np.unique((place_number * (UNWRAP + 1) + kind) << 32 | word, return_inverse=True)[1]
    # Whether a word has a capital is settled over all its forms: that matters most to a tagger.
    shape = 2 * group + (candidates["form"][candidate] != LOWER)
    order = np.lexsort((-posterior, -np.bincount(shape, posterior)[shape], group))
    best = order[np.flatnonzero(np.diff(group[order], prepend=-1))]
    rows = _rows(layout.slots[slot[best]], edges[best], np.bincount(group, posterior))
    rows["kind"] = kind[best]
    rows["case_chance"] = np.bincount(shape, posterior)[shape[best]] / (rows["posterior"] + 1e-300)
    return rows


def _splits(layout: Layout, estimate: Estimate) -> np.ndarray:
    """Each word that has pieces, with the likeliest reading of each piece."""
    slots, lattice = layout.slots, estimate.lattice
    pieces = np.flatnonzero(slots["target"] - slots["source"] < MAX_PIECES)
    best = np.lexsort((-estimate.posterior, lattice.slot))[np.searchsorted(lattice.slot, pieces)]
    rank = slots["source"][pieces] % MAX_PIECES
    opens, row = rank == 0, np.cumsum(rank == 0) - 1
    rows = _rows(slots[pieces[opens]], best[opens], estimate.posterior[best[opens]])
    rows["kind"], rows["edges"][row, rank] = SPLIT, best
    np.maximum.at(rows["end"], row, slots["end"][pieces])
    np.minimum.at(rows["posterior"], row, estimate.posterior[best])
    return rows


def _texts(text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate, rows: np.ndarray) -> list[str]:
    row, rank = np.nonzero(rows["edges"] >= 0)
    edges = rows["edges"][row, rank]
    texts = [""] * len(rows)
    for number, word in zip(row.tolist(), words_of(text, lexicon, layout, estimate, edges), strict=True):
        texts[number] += space_before(texts[number], word) + word
    return texts


def space_before(before: str, piece: str) -> str:
    return " " if before and before[-1] not in "'’" and (piece[0].isalnum() or piece[0] == "(") else ""


def words_of(text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate, edges: np.ndarray) -> list[str]:
    """What each edge reads."""
    slots = layout.slots[estimate.lattice.slot[edges]]
    chosen = estimate.candidates[estimate.lattice.candidate[edges]]
    rows = zip(
        slots[["spelling", "start", "end"]].tolist(),
        layout.modes[slots["spelling"]].tolist(),
        lexicon.alphabet.decode(chosen["meant"]),
        (chosen["edits"][:, 0] != NO_EDIT).tolist(),
        strict=True,
    )
    words = []
    for (spelling, start, end), mode, meant, is_edited in rows:
        if mode == FIXED:
            words.append(text[start:end])
        elif is_edited:
            words.append(meant.replace("'", "’") if "’" in text[start:end] else meant)
        else:
            seen = layout.spellings[spelling]
            words.append(_recased(seen, meant) if mode == CASELESS else seen)
    return words


def _recased(seen: str, meant: str) -> str:
    """`seen` with the capitals of `meant`, which may lack characters that the alphabet does not have."""
    if meant.islower():
        return seen
    return "".join(
        letter.upper() if model.isupper() else letter for letter, model in zip(seen, meant, strict=True)
    )


def _is_allowed(written: str, new: str, lexicon: Lexicon) -> bool:
    """It must be a change, and may neither invent nor drop a letter or accent outside the alphabet."""
    if new == written or not new:
        return False
    if written.isascii() and new.isascii():
        return True
    written = plain_letters(written)
    if "\ufffd" in new or (new.lower() != written.lower() and new.casefold() == written.casefold()):  # ß
        return False
    if "—" in written and "—" not in new and "-" not in written and "\n" not in written:  # Unless it wraps.
        return False
    codes = lexicon.alphabet.codes(written)
    return all(
        code != OTHER or one in new or category(one)[0] not in "LM"
        for one, code in zip(written, codes, strict=True)
    )


def compatible(rows: np.ndarray, chances: np.ndarray, is_eligible: np.ndarray) -> np.ndarray:
    """The eligible rows that overlap no likelier one."""
    eligible = np.flatnonzero(is_eligible)
    eligible = eligible[np.argsort(-chances[eligible], kind="stable")]
    taken: set[int] = set()
    chosen = []
    for row, (first, stop) in zip(eligible.tolist(), rows[["first", "stop"]][eligible].tolist(), strict=True):
        if taken.isdisjoint(range(first, stop)):
            taken.update(range(first, stop))
            chosen.append(row)
    return np.array(chosen, int)
