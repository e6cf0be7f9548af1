"""Carrying labels from a clean sentence to the words that OCR saw, through splits, merges and losses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee

from rapidfuzz.distance import Levenshtein

from gritner.document import Document, Span, spans_from_tags, tags_from_spans
from gritner.formats.notes import Notes
from gritner.formats.spans import tagged_sentences
from gritner.noise.ocr import recognise_lazily

NOTHING_SEEN = "\ufffd"  # Stands for a sentence that was lost whole, so that the two files still pair up.
_OUTSIDE = -1


def carry_spans(words: Sequence[str], spans: Sequence[Span], seen: Sequence[str]) -> list[Span]:
    """Each seen word joins the entity that most of its letters align with. An entity may get no word."""
    owner_of_word = [_OUTSIDE] * len(words)
    for number, (start, end, _) in enumerate(spans):
        owner_of_word[start:end] = [number] * (end - start)
    owners = [owner for word, owner in zip(words, owner_of_word, strict=True) for _ in f"{word} "]
    places = [place for place, word in enumerate(seen) for _ in f"{word} "]
    clean, noisy = " ".join(words), " ".join(seen)
    votes: list[Counter[int]] = [Counter() for _ in seen]
    for block in Levenshtein.opcodes(clean, noisy):
        for i, j in zip(
            range(block.src_start, block.src_end), range(block.dest_start, block.dest_end), strict=False
        ):
            if clean[i] != " " and noisy[j] != " ":
                votes[places[j]][owners[i]] += 10 if clean[i].isalnum() else 1
    chosen = [max(vote, key=lambda owner: (vote[owner], owner), default=_OUTSIDE) for vote in votes]
    carried = []
    # A word that OCR made up inside a name does not divide it.
    inside = [(owner, place) for place, owner in enumerate(chosen) if owner != _OUTSIDE]
    for owner, group in groupby(inside, key=lambda pair: pair[0]):
        members = [place for _, place in group]
        carried.append(Span(members[0], members[-1] + 1, spans[owner].label))
    return carried


def through_ocr(
    documents: Iterable[Document], level: int, seed: int, language: str, workers: int | None, notes: Notes
) -> Iterator[Document]:
    tagged = ((document, list(tagged_sentences(document, notes))) for document in documents)
    to_print, to_label = tee(tagged)
    are_files = True  # What came through a pipe leaves no trace in the cache.

    def printed() -> Iterator[str]:
        nonlocal are_files
        for document, sentences in to_print:
            are_files &= document.source is not None
            yield from (document.text[tokens[0].start : tokens[-1].end] for tokens, _ in sentences)

    readings = recognise_lazily(printed(), level, seed, language, workers, lambda: are_files)
    for document, sentences in to_label:
        all_words, all_tags = [], []
        for tokens, tags in sentences:
            seen, spans = next(readings).split(), spans_from_tags(tags)
            carried = carry_spans(document.token_texts(tokens), spans, seen)
            notes["entities lost to OCR"] += len(spans) - len(carried)
            notes[f"sentences lost to OCR, each written as {NOTHING_SEEN}"] += not seen
            all_words.append(seen or [NOTHING_SEEN])
            all_tags.append(tags_from_spans(carried, len(all_words[-1])))
        yield Document.from_tokens(
            all_words, all_tags, id=document.id, source=document.source, meta=document.meta
        )
    next(readings, None)  # Its closing notices.
