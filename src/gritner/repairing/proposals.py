"""The changes that the lattice suggests, each of which the chooser then judges."""

from collections.abc import Iterable
from typing import Any, NamedTuple
from unicodedata import category

import numpy as np

from gritner.knowledge.alphabet import OTHER
from gritner.knowledge.compiling import kernel, leaf
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.error_model import NO_EDIT
from gritner.repairing.estimation import Estimate, Fit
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
# The edges between two words that differ only in letter case. Pairs are for those without and with a capital.
_READING = np.dtype(
    [
        ("target", "i8"),
        ("kind", "i8"),
        ("key", "u8"),
        ("posterior", "f8"),
        ("in_case", "f8", (2,)),
        ("likeliest", "i8", (2,)),
    ]
)


class Proposals(NamedTuple):
    rows: np.ndarray  # Each doubtful word has a KEEP among them.
    texts: list[str]
    unchanged: np.ndarray  # [words]: each word's KEEP, doubtful or not.


def propose(text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate) -> Proposals:
    changes, unchanged = _readings(layout.slots, layout.words, layout.spelt, estimate.fit)
    texts, is_allowed = [], np.zeros(len(changes), bool)
    for row, (start, end, edges) in enumerate(
        zip(changes["start"].tolist(), changes["end"].tolist(), changes["edges"].tolist(), strict=True)
    ):
        new = ""
        for edge in edges[: edges.index(-1)]:
            word = word_of(text, lexicon, layout, estimate, edge)
            new += space_before(new, word) + word
        if _is_allowed(text[start:end], new, lexicon):
            is_allowed[row] = True
            texts.append(new)
    is_noisy = estimate.rate > NOISY
    if not texts and not is_noisy:
        return Proposals(changes[:0], texts, unchanged)
    rows = _with_keeps(changes, is_allowed, unchanged, layout.words, layout.spelt, estimate.fit, is_noisy)
    keeps = rows[len(texts) :]
    texts += [
        text[start:end] for start, end in zip(keeps["start"].tolist(), keeps["end"].tolist(), strict=True)
    ]
    return Proposals(rows, texts, unchanged)


@kernel
def _with_keeps(
    changes: np.ndarray,
    is_allowed: np.ndarray,
    unchanged: np.ndarray,
    words: np.ndarray,
    spelt: np.ndarray,
    fit: Fit,
    is_noisy: bool,
) -> np.ndarray:
    rows, count = np.empty(len(changes) + len(words), PROPOSAL), 0
    is_doubtful = np.zeros(len(words), np.bool_)
    for index in range(len(changes)):
        if is_allowed[index]:
            is_doubtful[changes[index].first : changes[index].stop] = True
            rows[count] = changes[index]
            count += 1
    for word in range(len(words)):
        spelling = words[word].spelling
        # A word may have no better reading, and yet the noise may have reached its first letter.
        if is_noisy and spelt[spelling].mode == FREE:
            written = fit.candidates[fit.written[spelling]]
            doubt = abs(fit.capitals[word] - (written.form != LOWER))
            is_doubtful[word] |= written.word <= UNKNOWN or doubt > LEAST_FOR_CAPITAL
        if is_doubtful[word]:
            rows[count] = unchanged[word]
            count += 1
    return rows[:count]


@kernel
def _readings(
    slots: np.ndarray, words: np.ndarray, spelt: np.ndarray, fit: Fit
) -> tuple[np.ndarray, np.ndarray]:
    """The changes that are likely enough, in the text's order, and each word as it stands."""
    lattice = fit.lattice
    unchanged, changes = np.empty(len(words), PROPOSAL), np.empty(MOST_RIVALS * len(slots), PROPOSAL)
    readings, rivals = np.empty(len(lattice.slot), _READING), np.empty(len(lattice.slot) + 1, PROPOSAL)
    count = end = 0
    for word in range(len(words)):
        start = end
        while end < len(lattice.slot) and slots[lattice.slot[end]].source < (word + 1) * MAX_PIECES:
            end += 1
        size = 0
        for reading in readings[: _gather(slots, words, spelt, fit, start, end, readings)]:
            if reading.kind == KEEP:
                _write_reading(unchanged[word], reading, slots, fit)
            elif reading.posterior > LEAST_FOR_SPACING:
                _write_reading(rivals[size], reading, slots, fit)
                size += 1
        size += _write_split(rivals[size], slots, fit, start, end)
        _sort(rivals, size, fit)
        for index in range(size):
            row = rivals[index]
            row.rank = rivals[index - 1].rank + 1 if index and rivals[index - 1].stop == row.stop else 0
            least = LEAST_FOR_SPACING if row.kind >= SPLIT and row.rank == 0 else LEAST_POSTERIOR
            if row.posterior > (LEAST_FOR_CASE if row.kind == RECASE else least) and row.rank < MOST_RIVALS:
                changes[count] = row
                count += 1
    return changes[:count], unchanged


@leaf
def _gather(
    slots: np.ndarray,
    words: np.ndarray,
    spelt: np.ndarray,
    fit: Fit,
    start: int,
    end: int,
    readings: np.ndarray,
) -> int:
    """Sum these edges, which leave one word, into readings as one word. Say how many there are."""
    count = 0
    for edge in range(start, end):
        slot, index = slots[fit.lattice.slot[edge]], fit.lattice.candidate[edge]
        candidate, key, posterior = fit.candidates[index], fit.keys[index], fit.posterior[edge]
        if slot.target - slot.source < MAX_PIECES:
            continue
        if slot.target - slot.source > MAX_PIECES:
            kind = JOIN if spelt[slot.spelling].has_space else JOIN_TOUCHING
            for word in range(slot.source // MAX_PIECES + 1, slot.target // MAX_PIECES):
                kind = UNWRAP if kind != JOIN and words[word].start > words[word - 1].end else kind
        elif candidate.edits[0] == NO_EDIT:
            kind, key = KEEP, np.uint64(0)
        else:
            kind = RECASE if key == fit.keys[fit.written[slot.spelling]] else RESPELL
        at = 0
        while at < count and (readings[at].key, readings[at].kind, readings[at].target) != (
            key,
            kind,
            slot.target,
        ):
            at += 1
        reading, case = readings[at], np.int64(candidate.form != LOWER)
        if at == count:
            reading.key, reading.kind, reading.target, reading.posterior = key, kind, slot.target, 0
            reading.in_case[0] = reading.in_case[1] = 0
            reading.likeliest[0] = reading.likeliest[1] = -1
            count += 1
        reading.posterior += posterior
        reading.in_case[case] += posterior
        if reading.likeliest[case] < 0 or posterior > fit.posterior[reading.likeliest[case]]:
            reading.likeliest[case] = edge
    return count


@leaf
def _write(row: Any, slot: Any, kind: int, posterior: float) -> None:
    row.first, row.stop = slot.source // MAX_PIECES, -(-slot.target // MAX_PIECES)
    row.start, row.end, row.kind, row.posterior, row.case_chance, row.rank = (
        slot.start,
        slot.end,
        kind,
        posterior,
        0,
        0,
    )
    for rank in range(MAX_PIECES):
        row.edges[rank] = -1


@leaf
def _write_reading(row: Any, reading: Any, slots: np.ndarray, fit: Fit) -> None:
    """Whether a word has a capital is settled over all its forms: that matters most to a tagger."""
    small, capital = reading.likeliest[0], reading.likeliest[1]
    has_capital = small < 0 or (
        capital >= 0
        and (reading.in_case[1], fit.posterior[capital], -capital)
        > (reading.in_case[0], fit.posterior[small], -small)
    )
    edge = capital if has_capital else small
    _write(row, slots[fit.lattice.slot[edge]], reading.kind, reading.posterior)
    row.edges[0], row.case_chance = (
        edge,
        reading.in_case[np.int64(has_capital)] / (reading.posterior + 1e-300),
    )


@leaf
def _write_split(row: Any, slots: np.ndarray, fit: Fit, start: int, end: int) -> bool:
    """The likeliest reading of each of a word's pieces, if it has any."""
    pieces = 0
    for edge in range(start, end):
        slot = slots[fit.lattice.slot[edge]]
        if slot.target - slot.source < MAX_PIECES:
            if not pieces:
                _write(row, slot, np.int64(SPLIT), np.inf)
            rank = slot.source % MAX_PIECES
            if rank == pieces or fit.posterior[edge] > fit.posterior[row.edges[rank]]:
                row.edges[rank], row.end, pieces = edge, slot.end, rank + 1
    for rank in range(pieces):
        row.posterior = min(row.posterior, fit.posterior[row.edges[rank]])
    return pieces > 0


@leaf
def _sort(rows: np.ndarray, size: int, fit: Fit) -> None:
    """By insertion, with the last row to work in."""
    for index in range(1, size):
        rows[-1], at = rows[index], index
        while at and _place(rows[-1], fit) < _place(rows[at - 1], fit):
            rows[at] = rows[at - 1]
            at -= 1
        rows[at] = rows[-1]


@leaf
def _place(row: Any, fit: Fit) -> tuple[int, float, int, np.uint64]:
    return row.stop, -row.posterior, row.kind, fit.keys[fit.lattice.candidate[row.edges[0]]]


def space_before(before: str, piece: str) -> str:
    return " " if before and before[-1] not in "'’" and (piece[0].isalnum() or piece[0] == "(") else ""


def words_of(
    text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate, edges: Iterable[int]
) -> list[str]:
    return [word_of(text, lexicon, layout, estimate, edge) for edge in edges]


def word_of(text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate, edge: int) -> str:
    """What an edge reads."""
    _, _, spelling, start, end, _, _, _ = layout.slots.item(estimate.lattice.slot.item(edge))
    (seen, mode, _), candidate = layout.spellings[spelling], estimate.lattice.candidate.item(edge)
    if mode == FIXED:
        return text[start:end]
    is_edited = estimate.candidates["edits"].item(candidate, 0) != NO_EDIT
    if not is_edited and mode != CASELESS:
        return seen
    meant = lexicon.alphabet.text(estimate.candidates["meant"][candidate].tobytes().rstrip(b"\0"))
    if not is_edited:
        return _recased(seen, meant)
    return meant.replace("'", "’") if "’" in text[start:end] else meant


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


@kernel
def compatible(rows: np.ndarray, chances: np.ndarray, is_eligible: np.ndarray) -> np.ndarray:
    """The eligible rows that overlap no likelier one."""
    is_taken, chosen, count = np.zeros(_words_under(rows), np.bool_), np.empty(len(rows), np.int64), 0
    for row in np.argsort(-chances, kind="mergesort"):
        is_free = is_eligible[row]
        for word in range(rows[row].first, rows[row].stop):
            is_free &= not is_taken[word]
        if is_free:
            is_taken[rows[row].first : rows[row].stop] = True
            chosen[count] = row
            count += 1
    return chosen[:count]


@leaf
def _words_under(rows: np.ndarray) -> int:
    words = 0
    for row in rows:
        words = max(words, row.stop)
    return words
