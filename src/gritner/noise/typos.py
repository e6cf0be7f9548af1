"""The paper's typos: uniform insertions, deletions and substitutions of letters."""

import random
import string

from gritner.document import Document, Repair
from gritner.formats.notes import Notes
from gritner.formats.spans import fitted_sentences, outermost
from gritner.rewriting import rewritten


def add_typos(word: str, level: float, rng: random.Random, alphabet: str = string.ascii_letters) -> str:
    """Each character gains a letter before it, is deleted, or is replaced, each with probability level/3.

    There is no slot after the last character: that is what fits the paper's table 10.
    """
    third = level / 3
    letters = []
    for character in word:
        if rng.random() < third:
            letters.append(rng.choice(alphabet))
        draw = rng.random()
        if draw >= 2 * third or character.isspace():
            letters.append(character)
        elif draw >= third:
            letters.append(rng.choice(alphabet.replace(character, "") or alphabet))
    return "".join(letters) or word


def alphabet_of(text: str) -> str:
    """The letters that typos bring in: the text's own, and all of A to Z if it is in that script."""
    letters = set(filter(str.isalpha, set(text)))
    if len(letters) < 2 or letters & set(string.ascii_letters):
        letters |= set(string.ascii_letters)
    return "".join(sorted(letters))


def with_typos(document: Document, level: float, rng: random.Random) -> Document:
    """Tokens and entities keep their places."""
    alphabet = alphabet_of(document.text)
    changes = [
        Repair(start, end, add_typos(document.text[start:end], level, rng, alphabet))
        for tokens in fitted_sentences(document, outermost(document.entities, Notes()))
        for start, end in tokens
    ]
    return rewritten(document, changes)
