"""Finding each checked sentence among the noisy ones."""

import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate, groupby
from typing import NamedTuple

from rapidfuzz import fuzz, process

from gritner.document import Document, Span, tags_from_spans
from gritner.errors import GritnerError
from gritner.formats.annotation.label_studio import IS_UNCHECKED, PICKED_BY
from gritner.progress import log
from gritner.training.corpus import Sentence, TagSet

RANDOM, USEFUL, SUSPECT = "sample", "usefulness", "audit"  # As `picked_by`.
NEARLY_THE_SAME = 90  # Percent. A sentence this like a noisy one was meant to be it.


class Checked(NamedTuple):
    place: int  # Among the noisy sentences.
    tags: list[str]  # On that sentence's tokens.
    picked_by: str

    @property
    def is_random(self) -> bool:
        """Any other would bias a noise matrix, or a score."""
        return self.picked_by == RANDOM

    @property
    def is_suspect(self) -> bool:
        """Whether it was picked because its labels looked wrong."""
        return self.picked_by == SUSPECT


class Pairing(NamedTuple):
    checked: list[Checked]
    separate: list[Sentence]  # Those that the noisy set does not have.

    def known(self, noisy: list[Sentence]) -> dict[Sentence, Checked | None]:
        return {noisy[one.place]: one for one in self.checked} | dict.fromkeys(self.separate)


def as_task(sentence: Sentence, place: int, picked_by: str, to: str | None) -> Document:
    """One sentence for a person to check. Only Label Studio records whether they did."""
    meta = {PICKED_BY: picked_by} | ({IS_UNCHECKED: True} if to == "label-studio" else {})
    return Document.from_tokens([sentence.words], [sentence.tags], id=place, meta=meta)


def picker_of(checked: Sentence) -> str:
    """A file that does not say is taken for a random sample."""
    said = checked.document.meta.get(PICKED_BY)
    return said if said in (USEFUL, SUSPECT) else RANDOM


def letters_of(sentences: list[Sentence]) -> str:
    """Annotation tools keep a text, but not its tokens or sentences. So white space is left out."""
    return "".join("".join(sentence.text.split()) for sentence in sentences)


def pair_up(noisy: list[Sentence], clean: list[Sentence], must_all_match: bool = False) -> Pairing:
    unused: dict[str, list[int]] = defaultdict(list)
    for place, sentence in enumerate(noisy):
        unused[letters_of([sentence])].append(place)
    pairing, strangers, previous = Pairing([], []), [], -1
    for _, group in groupby(_without_unchecked(clean), lambda sentence: id(sentence.document)):
        whole = list(group)
        for unit in [whole] if letters_of(whole) in unused else [[sentence] for sentence in whole]:
            if places := unused.get(letters_of(unit)):  # Of twins, the next in order.
                previous = places.pop(bisect_right(places, previous) % len(places))
                tags = _moved_tags(unit, noisy[previous])
                pairing.checked.append(Checked(previous, tags, picker_of(unit[0])))
            else:
                pairing.separate.extend(unit)
                strangers += unit if places is None else []
    if strangers and (must_all_match or len(pairing.checked) >= len(strangers)):
        _refuse_first_difference(noisy, clean, strangers, must_all_match)
    return pairing


def reported_pairing(noisy: list[Sentence], clean: list[Sentence] | None) -> Pairing:
    """Says how many sentences were checked, and which types they lack."""
    if clean is None:
        return Pairing([], [])
    pairing = pair_up(noisy, clean)
    picked = sum(not one.is_random for one in pairing.checked)
    log.info(
        f"Checked sentences: {len(pairing.checked):,} of the {len(noisy):,} noisy ones, of which {picked:,} "
        f"were not drawn at random, and {len(pairing.separate):,} others."
    )
    seen = TagSet.of(pairing.separate, *(one.tags for one in pairing.checked)).types
    if unseen := [label for label in TagSet.of(noisy).types if label not in seen]:
        log.warning(f"The checked sentences have no example of: {', '.join(unseen)}.")
    return pairing


def _without_unchecked(clean: list[Sentence]) -> list[Sentence]:
    kept = [sentence for sentence in clean if not sentence.document.meta.get(IS_UNCHECKED)]
    if not kept:
        raise GritnerError("There is no checked sentence in the clean labels.")
    if len(kept) < len(clean):
        log.warning(
            f"Sentences left out because nobody has submitted their task: {len(clean) - len(kept):,}."
        )
    return kept


def _moved_tags(unit: list[Sentence], onto: Sentence) -> list[str]:
    def edges(words: list[str], before: int) -> list[int]:
        return list(accumulate((len("".join(word.split())) for word in words), initial=before))

    theirs, own = edges(onto.words, 0), [0]
    spans: list[Span] = []
    for sentence in unit:
        own = edges(sentence.words, own[-1])
        for start, end, label in sentence.spans:
            first = max([bisect_right(theirs, own[start]) - 1, *(span.end for span in spans[-1:])])
            if first < (last := bisect_left(theirs, own[end])):
                spans.append(Span(first, last, label))
    return tags_from_spans(spans, len(onto.tokens))


def _refuse_first_difference(
    noisy: list[Sentence], clean: list[Sentence], strangers: list[Sentence], must_all_match: bool
) -> None:
    texts = [sentence.text for sentence in noisy]
    for sentence in strangers:
        nearest = process.extractOne(
            sentence.text, texts, scorer=fuzz.ratio, score_cutoff=0 if must_all_match else NEARLY_THE_SAME
        )
        if nearest:
            sides = [sentence.words, noisy[nearest[2]].words]
            token = len(os.path.commonprefix(sides))  # noqa: RUF071 (not paths)
            ours, theirs = (repr(words[token][:60]) if token < len(words) else "its end" for words in sides)
            raise GritnerError(
                f"The clean and noisy texts differ: clean sentence {clean.index(sentence) + 1}, token "
                f"{token + 1} has {ours} where the nearest noisy one, sentence {nearest[2] + 1}, "
                f"has {theirs}. Correct the labels only, and leave the words as they are."
            )
