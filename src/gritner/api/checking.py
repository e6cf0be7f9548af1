"""Checking labels by hand: drawing a sample, measuring the noise from it, and merging corrections back."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from gritner.api.files import AS_INPUT, LabelledInputs, check_apart, process
from gritner.api.labelled import read_sentences
from gritner.document import Document, Token, overlapping
from gritner.errors import GritnerError, check_choice, check_positive
from gritner.formats import Inputs
from gritner.formats.base import Notes
from gritner.formats.spans import in_order
from gritner.formats.streams import suffix_of
from gritner.labels import matrix
from gritner.labels.pairing import as_task, pair_up
from gritner.progress import log
from gritner.report.labels import write_matrix
from gritner.storage import StrPath
from gritner.training.corpus import Sentence, TagSet, sentences_in


def sample(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    n: int = 200,
    seed: int = 0,
    from_: str | None = None,
    to: str | None = None,
    label_list: Sequence[str] | None = None,
) -> None:
    """Write n sentences drawn at random, in their order, with their labels."""
    check_positive(n=n)

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        sentences = sentences_in(documents, Notes())
        if len(sentences) < n:
            log.warning(f"There are only {len(sentences):,} sentences, so all are taken.")
        places = sorted(random.Random(seed).sample(range(len(sentences)), min(n, len(sentences))))
        if to == "conll" or (not to and suffix_of(output or "") not in (".json", ".jsonl")):
            drawn = [sentences[place] for place in places]
            yield Document.from_tokens([one.words for one in drawn], [one.tags for one in drawn])
        else:
            yield from (as_task(sentences[place], place, "sample", to) for place in places)

    to = to or ("label-studio" if suffix_of(output or "") == ".json" else None)
    process(inputs, output, transform, from_=from_, to=to, label_list=label_list, default_to=AS_INPUT)


def merge(
    noisy: Inputs,
    clean: Inputs,
    output: StrPath | None = None,
    *,
    from_: str | None = None,
    to: str | None = None,
    label_list: Sequence[str] | None = None,
) -> None:
    """Write the noisy data with the labels of the checked sentences in place of its own."""
    check_apart(output, clean)

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        documents = list(documents)
        sentences = sentences_in(documents, Notes())
        checked = pair_up(sentences, read_sentences(clean, None, label_list), must_all_match=True).checked
        changed = [
            replace(sentences[at], tags=tags) for at, tags, _ in sorted(checked) if tags != sentences[at].tags
        ]
        log.info(f"Checked sentences: {len(checked):,}. Changed: {len(changed):,}.")
        by_document = {key: list(own) for key, own in groupby(changed, lambda one: id(one.document))}
        return (_relabelled(one, by_document.get(id(one), [])) for one in documents)

    process(noisy, output, transform, from_=from_, to=to, label_list=label_list, default_to=AS_INPUT)


def _relabelled(document: Document, sentences: list[Sentence]) -> Document:
    places = [Token(one.tokens[0].start, one.tokens[-1].end) for one in sentences]
    entities = [one for one in document.entities if not places[overlapping(places, one.start, one.end)]]
    entities += [
        document.entity(one.tokens[start].start, one.tokens[end - 1].end, label)
        for one in sentences
        for start, end, label in one.spans
    ]
    return replace(document, entities=in_order(entities))


def noise_matrix(
    noisy: LabelledInputs,
    clean: LabelledInputs,
    output: StrPath | None = None,
    *,
    sampling: str = "variable",
    tokens: int | None = None,
    target_error: float = 0.01,
    seed: int = 0,
    from_: str | None = None,
    label_list: Sequence[str] | None = None,
) -> dict[str, Any]:
    """`matrix[i][j]` is the chance that a token of `labels[i]` is given `labels[j]`.

    `expected_error` is its expected squared error, and `tokens_needed` says what would bring that to
    `target_error`. With `tokens`, only so many are drawn: in all, or with fixed sampling, of each class.
    `output` names an HTML file for a heat map.
    """
    check_choice("--sampling", sampling, matrix.SAMPLINGS)
    check_positive(tokens=tokens, target_error=target_error)
    if output is not None and suffix_of(output) not in (".html", ".htm"):
        raise GritnerError(f"{output}: the heat map is a web page, so its name must end in .html.")
    check_apart(output, noisy, clean)
    sentences, clean_sentences = (read_sentences(side, from_, label_list) for side in (noisy, clean))
    checked = pair_up(sentences, clean_sentences, must_all_match=True).checked
    drawn = [one for one in checked if one.is_random]
    if not drawn:
        raise GritnerError(
            "The matrix needs sentences drawn at random, not picked by audit. Use: gritner sample"
        )
    if len(drawn) < len(checked):
        log.warning(f"Sentences left out because audit picked them: {len(checked) - len(drawn):,}.")
    tag_set = TagSet.of(sentences + clean_sentences)
    true = tag_set.classes(tag for one in drawn for tag in one.tags)
    given = tag_set.classes(tag for one in drawn for tag in sentences[one.place].tags)
    rows = matrix.draw_tokens(true, tokens or len(true), sampling, np.random.default_rng(seed))
    labels = ["O", *tag_set.types]
    counts = matrix.confusions(true[rows], given[rows], len(labels))
    estimated, doubted, sizes = matrix.estimate(counts), matrix.with_doubt(counts), counts.sum(axis=1)
    if unsampled := [label for label, size in zip(labels, sizes, strict=True) if not size]:
        log.warning(
            f"The sample has no token of {', '.join(unsampled)}; each such row is unknown, and left at 0."
        )
    result = {
        "labels": labels,
        "matrix": estimated.tolist(),
        "expected_error": matrix.expected_error(doubted, sizes, sampling),
        "tokens": dict(zip(labels, sizes.tolist(), strict=True)),
        "unsampled": unsampled,
        "target_error": target_error,
        "tokens_needed": dict(
            zip(labels, matrix.tokens_needed(doubted, sizes, target_error).tolist(), strict=True)
        ),
    }
    if output is not None:
        write_matrix(result, output)
    return result
