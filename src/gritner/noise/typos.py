"""The paper's typos: uniform insertions, deletions and substitutions of letters."""

import random
import string

from gritner.errors import GritnerError


def add_typos(word: str, level: float, rng: random.Random, alphabet: str = string.ascii_letters) -> str:
    """Each character gains a letter before it, is deleted, or is replaced, each with probability level/3.

    There is no slot after the last character: that is what fits the paper's table 10.
    """
    if not 0 <= level <= 1:
        raise GritnerError(f"The typo level must be between 0 and 1, not {level}.")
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
