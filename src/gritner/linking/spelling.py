"""Which names of a collection are damaged or inflected spellings of another."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from rapidfuzz.distance import Levenshtein

from gritner.linking.familiarity import WELL_KNOWN, Familiarity, Noise
from gritner.linking.mentions import NO_NAME, Mentions
from gritner.linking.names import PERSON, PLACE, Name
from gritner.linking.near import NearIndex
from gritner.linking.weights import Weights

COST_A_LETTER = 2.6  # Keys that differ by more than this are not compared at all.
_NEIGHBOURS = 6
_GENITIVE_LANGUAGES = ("de", "sv", "da", "nb")  # These add an s with no apostrophe.
_ADJECTIVE_ENDING = re.compile(r"(?<=...)(?:e[mnrs]?|s)$")

# Each feature, and whether it can only raise the chance (1), only lower it (-1), or do either (0).
DIFFERENCE_FEATURES = {
    "cost": -1,
    "cost_a_letter": -1,
    "cost_an_edit": -1,
    "edits_a_letter": -1,
    "longest_edit": -1,
    "same_first_letter": 1,
    "differing_letters": 0,
    "seen_zipf": -1,
    "meant_zipf": 0,
}
PAIR_FEATURES = DIFFERENCE_FEATURES | {
    "seen_count": -1,
    "meant_count": 1,
    "shares_document": 1,
    "noise": 1,
    "is_person": 0,
    "is_place": 0,
    "words": 0,
    "only_ending_differs": -1,
}


def difference(seen: Name, meant: Name, cost: float, familiarity: Familiarity) -> list[float] | None:
    """The DIFFERENCE_FEATURES, or None if no noise explains it: a number differs, or both are well known."""
    edits = Levenshtein.distance(seen.key, meant.key)
    if seen.marks != meant.marks or 2 * edits > len(meant.key):
        return None
    only_seen = [word for word in seen.words if word not in meant.words]
    only_meant = [word for word in meant.words if word not in seen.words]
    if not (only_seen and only_meant):  # One has a further word, as New Ulm has.
        return None
    seen_zipf, meant_zipf = familiarity.of(only_seen), familiarity.of(only_meant)
    # The rest of a place's name vouches for one letter, as in Buenos Ayres.
    is_vouched_for = seen.kind == PLACE and edits == 1 and len(only_seen) < len(seen.words)
    if len(only_seen) <= len(only_meant) and seen_zipf >= WELL_KNOWN and not is_vouched_for:
        return None
    letters = min(sum(map(len, only_seen)), sum(map(len, only_meant)))
    changes = [one for one in Levenshtein.opcodes(seen.key, meant.key).as_list() if one[0] != "equal"]
    longest = max(max(one[2] - one[1], one[4] - one[3]) for one in changes)
    shape = [longest, seen.key[0] == meant.key[0], letters]
    return [cost, cost / letters, cost / edits, edits / letters, *shape, seen_zipf, meant_zipf]


@dataclass(slots=True)
class Spelling:
    name: Name  # The first that was written with these letters.
    count: int = 0
    documents: set[int] = field(default_factory=set)


def _surname_of(name: Name) -> Name:
    return Name(PERSON, name.surname, name.words[len(name.given) :], surname=name.surname)


class Spellings:
    """The distinct spellings of each kind, best first. One can only be taken for a better one."""

    def __init__(self, mentions: Mentions, familiarity: Familiarity, noise: Noise) -> None:
        self._mentions, self._familiarity, self._noise = mentions, familiarity, noise
        own = [Spelling(name) for name in mentions.names]
        for number, document in zip(mentions.name, mentions.document, strict=True):
            if number != NO_NAME:
                own[number].count += 1
                own[number].documents.add(document)
        found: dict[tuple[str, str], Spelling] = {}
        for one in sorted(own, key=lambda one: -one.count):
            # A full name also shows how its surname is spelt.
            for name in (one.name, _surname_of(one.name)) if one.name.given else (one.name,):
                if one.count:
                    spelling = found.setdefault((name.kind, name.key), Spelling(name))
                    spelling.count += one.count
                    spelling.documents |= one.documents
        self.written = {(name.kind, name.key) for name in mentions.names}
        self.ranked = sorted(found.values(), key=self._merit, reverse=True)

    def _merit(self, spelling: Spelling) -> tuple[bool, float, str]:
        name = spelling.name
        known = self._familiarity.of(name.words) * (min(map(len, name.words)) > 1 or bool(name.marks))
        return self._mentions.is_listed(name), known + 2 * math.log2(spelling.count), name.key

    def near_pairs(self, edit_costs: np.ndarray) -> Iterator[tuple[int, int, list[float]]]:
        """A spelling's rank, that of a better one which it may stand for, and their PAIR_FEATURES."""
        by_kind = defaultdict(list)
        for rank, spelling in enumerate(self.ranked):
            by_kind[spelling.name.kind].append(rank)
        for kind, ranks in by_kind.items():
            names = [self.ranked[rank].name for rank in ranks]
            asked = [
                rank
                for rank, name in zip(ranks[1:], names[1:], strict=True)
                if (kind, name.key) in self.written and not self._mentions.is_listed(name)
            ]
            if not asked:
                continue
            index = NearIndex([name.key for name in names])
            keys = [self.ranked[rank].name.key for rank in asked]
            for query, at, cost in index.search(keys, edit_costs, _NEIGHBOURS, COST_A_LETTER):
                if ranks[at] < asked[query] and (row := self._features(asked[query], ranks[at], cost)):
                    yield asked[query], ranks[at], row

    def _features(self, seen_rank: int, meant_rank: int, cost: float) -> list[float] | None:
        seen, meant = self.ranked[seen_rank], self.ranked[meant_rank]
        if not (row := difference(seen.name, meant.name, cost, self._familiarity)):
            return None
        one, other = seen.name.key, meant.name.key
        return [
            *row,
            seen.count,
            meant.count,
            not seen.documents.isdisjoint(meant.documents),
            self._noise.of(min(seen.documents)),
            seen.name.kind == PERSON,
            seen.name.kind == PLACE,
            len(meant.name.words),
            one.startswith(other) or other.startswith(one),
        ]

    def _inflections(self) -> Iterator[tuple[int, int]]:
        """As Berlins is to Berlin, and Roten Kreuzes to Rotes Kreuz."""
        languages = self._mentions.languages
        stems: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for rank, one in enumerate(self.ranked):
            if any(languages[document] in _GENITIVE_LANGUAGES for document in one.documents):
                *first, last = one.name.words
                if one.name.kind != PERSON:
                    first = [_ADJECTIVE_ENDING.sub("", word) for word in first]
                last = last[:-1] if len(last) > 3 and last[-1] == "s" else last
                stems[one.name.kind, one.name.number, *first, last].append(rank)
        for ranks in stems.values():
            plain = min(ranks, key=lambda rank: len(self.ranked[rank].name.words[-1]))
            for rank in ranks:
                one = self.ranked[rank]
                is_apart = one.name.kind == PERSON and one.documents.isdisjoint(self.ranked[plain].documents)
                if rank != plain and not is_apart and not self._mentions.is_listed(one.name):
                    yield rank, plain

    def meant(self, weights: Weights) -> dict[tuple[str, str], Name]:
        """The name that each kind and key stands for."""
        parents = list(range(len(self.ranked)))
        pairs, rows = [], []
        for seen, meant, row in self.near_pairs(weights.edit_costs):
            pairs.append((seen, meant))
            rows.append(row)
        chances = weights.same_name.chances(rows)
        for at in np.argsort(chances, kind="stable"):
            if chances[at] > weights.join_above:
                parents[pairs[at][0]] = pairs[at][1]
        inflections = dict(self._inflections())
        for rank in inflections:
            parents[rank] = rank
        for rank, parent in enumerate(parents):
            parents[rank] = parents[parent]
        roots = [parents[inflections[root]] if root in inflections else root for root in parents]
        return {
            (one.name.kind, one.name.key): self.ranked[root].name
            for one, root in zip(self.ranked, roots, strict=True)
        }
