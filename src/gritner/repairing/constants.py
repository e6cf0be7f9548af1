"""The lattice's tuned numbers, which scripts/fit_lattice.py fits."""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

FILE = "constants.json"


class Constants(NamedTuple):
    # In edits a character, for each of error_model.KINDS.
    first_rates: np.ndarray  # Where estimation starts.
    typed_rates: np.ndarray  # What is expected of a text before it is seen.
    page_rates: np.ndarray
    prior_characters: float  # How much text the expected rates are worth.
    confusion_prior: float  # How many sightings of one edit the tables are worth.
    compound: float  # A new word is often two in one, which must not pass for a lost space.
    clean_rate: float  # Well below this rate of edits, a known word is taken to be what it seems.
    new_name: float  # An unknown name gets this share of that trust.
    own_words: float  # The share of the prior that the text's own words take.
    own_words_half: float  # The length of text at which they take half of that.
    own_pairs: float
    own_pairs_half: float
    related_words: float  # A text that speaks of Bosnians is likely to speak of Bosnia.
    other_forms: float  # How much a word in one letter case speaks for its other forms.
    rare: float  # Errors repeat too, so a spelling rarer than this earns only part of the gain from that.
    repeat_name: float  # That part, for a name as written.
    repeat_rare: float
    foreign_prior: float  # The chance that a sentence is in another language.
    small_start: float  # How often a sentence starts with a small letter.
    pair_case: float  # How far a pair's own letter case outweighs that of its words.


def _load() -> Constants:
    saved = json.loads(files(__package__).joinpath(FILE).read_bytes())
    return Constants._make(np.array(saved[name], float)[()] for name in Constants._fields)


FITTED = _load()
