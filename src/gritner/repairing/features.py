"""What the chooser knows about each proposal. Adding or changing a feature takes a new fit."""

import numpy as np

from gritner.knowledge.alphabet import FIRST_DIGIT, FIRST_LOWER, FIRST_MARK, FIRST_UPPER, OTHER, SPACE
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.lexicon_tables import word_keys
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.error_model import KINDS, NO_EDIT, SYMBOLS, ErrorModel
from gritner.repairing.estimation import Estimate
from gritner.repairing.proposals import KEEP, Proposals
from gritner.repairing.slots import Layout
from gritner.repairing.spacing import compound_log_priors
from gritner.repairing.unknown import letter_log_chances

NEARBY = 8  # Words on each side.
_ONE_VOWEL = str.maketrans("eiouy", "aaaaa")
_ONE_SOUND = str.maketrans("ßzcky", "ssssi", "h")  # C is written for both k and z.
Features = dict[str, np.ndarray]


def describe(
    text: str, lexicon: Lexicon, errors: ErrorModel, layout: Layout, estimate: Estimate, proposals: Proposals
) -> Features:
    """A column for each feature, with a row for each proposal."""
    rows, unchanged = proposals.rows, proposals.unchanged
    slots = layout.slots[estimate.lattice.slot[unchanged["edges"][:, 0]]]
    words = layout.words
    written = estimate.candidates[estimate.written[words["spelling"]]]
    features = {
        "kind": rows["kind"],
        "words": rows["stop"] - rows["first"],
        "mode": layout.modes[words["spelling"]][rows["first"]],
        "is_shouted": slots["edit"][rows["first"]] != NO_EDIT,
        "foreign": _log(estimate.foreign[words["sentence"]][rows["first"]]),
    }
    features |= _odds(rows, unchanged)
    features |= _written(text, lexicon, layout, estimate, rows, written)
    features |= _meant(lexicon, estimate, rows, written)
    features |= _edits(errors, layout, estimate, rows)
    features |= _surroundings(lexicon, layout, estimate, rows, written, unchanged["posterior"])
    features |= _variants(text, proposals)
    features |= _capitals(estimate, rows, written)
    features["prior_gain"] = features["meant_prior"] - features["written_prior"]
    features["letters_gain"] = features["meant_letters"] - features["written_letters"]
    features["compound_gain"] = features["meant_compound"] - features["written_compound"]
    features["length_gain"] = features["meant_length"] - features["written_length"]
    features["edits_a_letter"] = features["edits"] / features["written_length"]
    table = np.empty((len(features), len(rows)), np.float32)
    for number, column in enumerate(features.values()):
        table[number] = column
    return dict(zip(features, table, strict=True))


def _variants(text: str, proposals: Proposals) -> Features:
    """Whether only vowels differ, as between two families' spellings of one name, or only letters that
    spelling reforms have traded for one another.
    """
    found = np.zeros((2, len(proposals.texts)), bool)
    for row, (start, end) in enumerate(proposals.rows[["start", "end"]].tolist()):
        if (old := text[start:end].lower()) != (new := proposals.texts[row].lower()):
            found[0, row] = len(old) == len(new) and old.translate(_ONE_VOWEL) == new.translate(_ONE_VOWEL)
            found[1, row] = _sound(old) == _sound(new)
    return {"swaps_vowels": found[0], "sounds_alike": found[1]}


def _sound(word: str) -> str:
    return word.translate(_ONE_SOUND).replace("ss", "s").replace("ie", "i")


def _capitals(estimate: Estimate, rows: np.ndarray, written: np.ndarray) -> Features:
    """Names come in runs, and in some texts most words are names."""
    capitals, first, stop = estimate.capitals, rows["first"], rows["stop"]
    is_word = written["meant"].max(axis=1) >= FIRST_LOWER
    nearby, words = (
        _summed(values, first - NEARBY, first) + _summed(values, stop, stop + NEARBY)
        for values in (capitals, is_word)
    )
    gained = (written["form"] != LOWER) - capitals
    return {
        "capital": _log(capitals[first]) - _log((1 - capitals[first]).clip(0)),
        "before_capital": capitals[first - 1],
        "after_capital": capitals[stop],
        "near_capitals": nearby / (words + 1),
        "text_false_capitals": (gained.clip(0).sum() - gained.clip(0)[first]) / (is_word.sum() + 1),
        "opening": written["meant"][first, 0],
        "second_opening": written["meant"][first, 1],
    }


def _log(chance: np.ndarray) -> np.ndarray:
    return np.log(chance + 1e-9)


def _summed(values: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    totals = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return totals[stop.clip(0, len(values))] - totals[first.clip(0, len(values))]


def _odds(rows: np.ndarray, unchanged: np.ndarray) -> Features:
    """The lattice's own view, of this reading and of its rivals."""
    best = np.zeros(len(unchanged))
    changes = rows[rows["kind"] != KEEP]
    for word in (changes["first"], changes["stop"] - 1):
        np.maximum.at(best, word, changes["posterior"])
    keep = np.minimum(*(unchanged["posterior"][word] for word in (rows["first"], rows["stop"] - 1)))
    return {
        "posterior": _log(rows["posterior"]) - _log((1 - rows["posterior"]).clip(0)),
        "rank": rows["rank"],
        "keep_posterior": _log(keep),
        "best_posterior": np.maximum(best[rows["first"]], best[rows["stop"] - 1]),
        "share_of_changes": rows["posterior"] / ((1 - keep).clip(0) + 1e-9),
    }


def _written(
    text: str, lexicon: Lexicon, layout: Layout, estimate: Estimate, rows: np.ndarray, written: np.ndarray
) -> Features:
    first, stop, last = rows["first"], rows["stop"], rows["stop"] - 1
    spelling, tables = layout.words["spelling"], lexicon.tables
    codes, is_known = written["meant"], written["word"] > UNKNOWN
    keys = np.unique(word_keys(layout.codes), return_inverse=True)[1][spelling]
    repeats = np.bincount(keys)[keys]
    counted = {
        "digits": (codes >= FIRST_DIGIT) & (codes < FIRST_MARK),
        "marks": (codes == OTHER) | ((codes >= FIRST_MARK) & (codes < FIRST_LOWER) & (codes != SPACE)),
        "capitals": codes >= FIRST_UPPER,
    }
    spans = [text[start:end] for start, end in rows[["start", "end"]].tolist()]
    marks = ["" if span.isalnum() else next((c for c in span if not c.isalnum()), "") for span in spans]
    letters = np.zeros(len(written))
    doubtful = np.unique(rows["first"][rows["kind"] == KEEP])
    letters[doubtful] = letter_log_chances(tables.letter_model, np.ascontiguousarray(codes[doubtful]))
    compound = np.zeros(len(written))
    compound[doubtful] = compound_log_priors(tables, np.ascontiguousarray(codes[doubtful]))
    length = rows["end"] - rows["start"]
    return {
        **{name: _summed(found.sum(axis=1), first, stop) for name, found in counted.items()},
        "mark": np.array([ord(mark or "\0") for mark in marks]),
        "has_line_break": np.array(["\n" in span for span in spans]),
        "written_length": length,
        "first_length": written["length"][first],
        "last_length": written["length"][last],
        "written_prior": _summed(written["log_prior"], first, stop),
        "first_prior": written["log_prior"][first],
        "last_prior": written["log_prior"][last],
        "written_unknown": _summed(~is_known, first, stop),
        "written_frequency": np.where(is_known, tables.log_prior[written["word"]], -30)[first],
        "written_lower_share": np.where(is_known, tables.forms[written["word"], LOWER], -1)[first],
        "written_form": np.where(written["is_irregular"], 3, written["form"])[first],
        "last_form": written["form"][last],
        "written_letters": _summed(letters, first, stop),
        "written_letters_each": _summed(letters, first, stop) / (length + 1),
        "written_compound": _summed(compound, first, stop),
        "written_foreign": _log(estimate.foreign_chances[spelling][first] * 1e9)
        - written["log_prior"][first],
        "written_repeats": np.minimum(repeats[first], repeats[last]),
    }


def _meant(lexicon: Lexicon, estimate: Estimate, rows: np.ndarray, written: np.ndarray) -> Features:
    tables, edges = lexicon.tables, rows["edges"]
    row, rank = np.nonzero(edges >= 0)
    pieces = estimate.candidates[estimate.lattice.candidate[edges[row, rank]]]
    codes, head = np.ascontiguousarray(pieces["meant"]), pieces[rank == 0]
    is_known = head["word"] > UNKNOWN
    in_text = np.sort(word_keys(np.ascontiguousarray(written["meant"])))
    keys = word_keys(codes)[rank == 0]
    shortest = np.full(len(rows), 99)
    np.minimum.at(shortest, row, pieces["length"])
    opening, ending = written[rows["first"]], written[rows["stop"] - 1]
    at = np.arange(len(rows))

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(row, values, len(rows))

    return {
        "pieces": total(np.ones(len(row))),
        "shortest_piece": shortest,
        "meant_length": total(pieces["length"]),
        "meant_prior": total(pieces["log_prior"]),
        "meant_unknown": total(pieces["word"] <= UNKNOWN),
        "meant_class": head["word"].clip(max=UNKNOWN + 1),
        "meant_frequency": np.where(is_known, tables.log_prior[head["word"]], -30),
        "meant_lower_share": np.where(is_known, tables.forms[head["word"], LOWER], -1),
        "meant_form": head["form"],
        "meant_letters": total(letter_log_chances(tables.letter_model, codes)),
        "meant_compound": total(compound_log_priors(tables, codes)),
        "meant_repeats": np.searchsorted(in_text, keys, "right") - np.searchsorted(in_text, keys),
        "same_start": (head["meant"] != opening["meant"]).argmax(axis=1),
        "same_ending": head["meant"][at, head["length"] - 1] == ending["meant"][at, ending["length"] - 1],
    }


def _edits(errors: ErrorModel, layout: Layout, estimate: Estimate, rows: np.ndarray) -> Features:
    """How likely the edits are under each kind of noise, and how often this text has them elsewhere."""
    row, rank = np.nonzero(rows["edges"] >= 0)
    edges = rows["edges"][row, rank]
    of_words = estimate.candidates["edits"][estimate.lattice.candidate[edges]]
    edits = np.column_stack([of_words, layout.slots["edit"][estimate.lattice.slot[edges]]])
    piece, column = np.nonzero(edits)
    edit, row = edits[piece, column], row[piece]
    logs = np.log(errors.chances[edit])
    elsewhere = estimate.edit_counts[np.searchsorted(estimate.edits, edit)] - estimate.posterior[edges[piece]]
    elsewhere = elsewhere.clip(0)
    exposure = errors.exposure[edit // SYMBOLS] * estimate.characters
    expected = errors.chances[edit] @ estimate.rates * exposure

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(row, values, len(rows))

    def least(values: np.ndarray) -> np.ndarray:
        found = np.full(len(rows), 99.0)
        np.minimum.at(found, row, values)
        return found

    as_ocr = logs[:, KINDS.index("ocr")]
    return {
        "edits": total(np.ones(len(row))),
        **{f"as_{kind}": total(logs[:, KINDS.index(kind)]) for kind in KINDS[:4]},
        "oddest_as_ocr": least(as_ocr),
        "ocr_over_spelling": total(as_ocr - logs[:, KINDS.index("spelling")]),
        "edits_here": total(np.log(errors.chances[edit] @ estimate.rates)),
        "edit_elsewhere": least(elsewhere),
        "edit_excess": least(np.log((elsewhere + 0.3) / (expected + 0.3))),
        "letters_lost": total(edit % SYMBOLS == 0),
        "letters_added": total(edit // SYMBOLS == 0),
        "changes_accent": total(errors.is_accent[edit]),
    }


def _surroundings(
    lexicon: Lexicon,
    layout: Layout,
    estimate: Estimate,
    rows: np.ndarray,
    written: np.ndarray,
    keep_posterior: np.ndarray,
) -> Features:
    """A word's own damage is left out of the measures of its text's, or it would vouch for itself."""
    first, stop, words = rows["first"], rows["stop"], layout.words
    is_word = written["meant"].max(axis=1) >= FIRST_LOWER
    is_small = is_word & (written["form"] == LOWER)
    is_common = lexicon.tables.log_prior[written["word"]] > -13
    signs = {
        "doubt": is_word * (1 - keep_posterior),
        "small_doubt": is_small * (1 - keep_posterior),
        "small_unknown": is_small * (written["word"] <= UNKNOWN),
        "irregular": written["is_irregular"],
        "common": is_word & is_common & (written["word"] > UNKNOWN),
    }
    size = is_word.sum() - _summed(is_word, first, stop)
    features = {f"rate_{kind}": rate for kind, rate in zip(KINDS, estimate.rates, strict=True)}
    for name, values in signs.items():
        own = _summed(values, first, stop)
        features[f"text_{name}"] = (values.sum() - own) / (size + 1)
        features[f"near_{name}"] = _summed(values, first - NEARBY, stop + NEARBY) - own
    for name, word in {"before": first - 1, "after": stop}.items():
        features[f"{name}_prior"] = written["log_prior"][word]
        features[f"{name}_code"] = written["meant"][word, 0].clip(max=FIRST_LOWER)
        features[f"{name}_form"] = written["form"][word]
        features[f"{name}_keep"] = keep_posterior[word]
    return features | {
        "touches_before": words["end"][first - 1] == rows["start"],
        "touches_after": words["start"][stop] == rows["end"],
        "rate": estimate.rates.sum(),
        "text_words": size,
        "caseless_share": np.array(layout.caseless_share),
        "has_pairs": np.array(len(lexicon.tables.pair_keys) > 1000),
    }
