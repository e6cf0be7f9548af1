"""Synthetic label noise, as Hedderich et al. (2021) define it: each token's class may turn into another."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gritner.document import Document, spans_from_tags
from gritner.errors import GritnerError, option
from gritner.formats.notes import Notes
from gritner.formats.spans import tagged_sentences

KINDS = ("uniform", "single-flip", "multi-flip")


def with_wrong_labels(
    documents: Iterable[Document],
    kind: str,
    level: float,
    flips: Sequence[str],
    rng: random.Random,
    notes: Notes,
) -> Iterator[Document]:
    """Each of `flips` is TRUE=GIVEN."""
    documents = list(documents)
    classes = [
        "O",
        *sorted({"_".join(one.label.split()) for document in documents for one in document.entities}),
    ]
    targets = _targets(kind, flips, classes)
    for document in documents:
        entities = []
        for tokens, tags in tagged_sentences(document, notes):
            for place, tag in enumerate(tags):
                if (choices := targets.get(tag[2:] or "O")) and rng.random() < level:
                    label = rng.choice(choices)
                    tags[place] = label if label == "O" else f"{tag[0].replace('O', 'B')}-{label}"
            entities += [
                document.entity(tokens[start].start, tokens[end - 1].end, label)
                for start, end, label in spans_from_tags(tags)
            ]
        yield replace(document, entities=entities)


def _targets(kind: str, flips: Sequence[str], classes: list[str]) -> dict[str, list[str]]:
    if len(classes) == 1:
        raise GritnerError("The input has no labels to corrupt.")
    if kind == "uniform" and not flips:
        return {one: [other for other in classes if other != one] for one in classes}
    if kind == "uniform" or not flips or (kind == "single-flip" and len(flips) > 1):
        raise GritnerError(
            f"uniform takes no {option('flip')}, single-flip one, and multi-flip several, such as PER=O."
        )
    targets: dict[str, list[str]] = {}
    for flip in flips:
        true, _, given = flip.partition("=")
        if true == given or not {true, given} <= set(classes):
            raise GritnerError(
                f"{option('flip')} takes two of {', '.join(classes)} with = between them, not {flip!r}."
            )
        targets.setdefault(true, []).append(given)
    return targets
