"""A language's words and word pairs with their probabilities, in a form that can be built and mixed."""

from dataclasses import dataclass, replace

import numpy as np

# Classes that stand among the words. No text can spell them, since no word holds a space.
BOUNDARY, NUMBER, NAME, UNKNOWN = range(4)
CLASSES = [" boundary", " number", " name", " unknown"]
LOWER, TITLE, UPPER = range(3)  # A word's forms. TITLE is its usual capitals: Paris, McDonald, iPhone.
NAME_FOLLOWS = (0.12, 0.35)  # How often a capitalised word comes after a small one, and after its like.


@dataclass
class Pairs:
    """P(second | first) is `chance` plus the first word's backoff times the second's prior.

    With NAME first, it is the chance of a word in small letters, given that one follows some name.
    """

    first: np.ndarray
    second: np.ndarray
    chance: np.ndarray
    capitalised: np.ndarray  # [pairs, 2]: how often each of the two has capitals, or NaN if unknown.

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def only(self, kept: np.ndarray) -> "Pairs":
        return Pairs(*(values[kept] for values in vars(self).values()))

    def summed(self) -> "Pairs":
        """With each pair once."""
        keys, group = np.unique(self.first.astype(np.int64) << 32 | self.second, return_inverse=True)
        capitalised = np.empty((len(keys), 2), np.float32)
        for side, shares in enumerate(self.capitalised.T):
            known = np.where(np.isnan(shares), 0, self.chance)
            weighted = np.bincount(group, known * np.nan_to_num(shares))
            with np.errstate(invalid="ignore"):
                capitalised[:, side] = weighted / np.bincount(group, known)
        return Pairs(keys >> 32, keys & 0xFFFFFFFF, np.bincount(group, self.chance), capitalised)


@dataclass
class WordModel:
    words: list[str]  # In small letters, CLASSES first.
    prior: np.ndarray  # [words]
    forms: np.ndarray  # [words, 3]: the share of each form inside a sentence.
    capitals: np.ndarray  # [words]: a bit for each position that has a capital in the TITLE form.
    name_follows: np.ndarray  # [words, 2], as NAME_FOLLOWS.
    pairs: Pairs


def form_of(word: str) -> int:
    return LOWER if word == word.lower() else UPPER if word.isupper() and len(word) > 1 else TITLE


def capitals_of(word: str) -> int:
    return sum(1 << position for position, letter in enumerate(word[:31]) if letter.isupper())


def mix(base: WordModel, extra: WordModel, weight: float, least_trust: np.ndarray | float = 0.0) -> WordModel:
    """`extra` gets `weight` in the prior. In what follows a word, it gets its share of that word's prior,
    or `least_trust` if that is more.
    """
    index = {word: position for position, word in enumerate(base.words)}
    place = np.array([index.setdefault(word, len(index)) for word in extra.words])
    size = len(index)

    def of_base(values: np.ndarray, fill: float | tuple[float, float] = 0) -> np.ndarray:
        padded = np.full((size, *values.shape[1:]), fill, values.dtype)
        padded[: len(values)] = values
        return padded

    prior = of_base(base.prior * (1 - weight))
    prior[place] += weight * extra.prior
    share = (weight * extra.prior / prior[place].clip(1e-30))[:, None]
    trust = np.maximum(share[:, 0], least_trust)
    forms, capitals = of_base(base.forms), of_base(base.capitals, 1)
    titled = share[:, 0] * extra.forms[:, TITLE] > (1 - share[:, 0]) * forms[place, TITLE]
    capitals[place[titled]] = extra.capitals[titled]
    forms[place] += share * (extra.forms - forms[place])
    name_follows = of_base(base.name_follows, NAME_FOLLOWS)
    name_follows[place] += trust[:, None] * (extra.name_follows - name_follows[place])

    kept = np.ones(size, np.float32)
    kept[place] -= trust
    ours, theirs = base.pairs, extra.pairs
    pairs = replace(ours, chance=ours.chance * kept[ours.first]) + Pairs(
        place[theirs.first], place[theirs.second], theirs.chance * trust[theirs.first], theirs.capitalised
    )
    return WordModel(list(index), prior, forms, capitals, name_follows, pairs.summed())
