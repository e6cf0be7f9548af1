"""Reading a queue: the suspects that `audit` wrote, or the draws that `sample` did."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gritner.document import Document, Span
from gritner.errors import GritnerError, InputError
from gritner.formats import records
from gritner.formats.annotation.label_studio import IS_UNCHECKED
from gritner.formats.notes import Notes
from gritner.formats.options import ReadOptions
from gritner.formats.reading import documents_in
from gritner.formats.source import Source
from gritner.labels.pairing import SUSPECT, pair_up
from gritner.report.labels import PROBABLE
from gritner.report.sheets import share
from gritner.reviewing.queues import Passage, Queue, Suggestion
from gritner.training.corpus import Sentence, sentences_in

_OTHER_INPUT = "its sentences are not those of the input; review the file that it was made from"


def read_queues(paths: Sequence[str], documents: list[Document]) -> list[Queue]:
    sentences = sentences_in(documents, Notes()) if paths else []
    numbers = {id(document): number for number, document in enumerate(documents)}

    def passage(sentence: Sentence, picked_by: str, suggestions: list[Suggestion]) -> Passage:
        plain = Passage.of(numbers[id(sentence.document)], sentence.tokens, picked_by)
        return plain._replace(suggestions=suggestions)

    return [Queue(Path(path).name, [passage(*one) for one in _picked(path, sentences)]) for path in paths]


def _picked(path: str, sentences: list[Sentence]) -> Iterator[tuple[Sentence, str, list[Suggestion]]]:
    with closing(Source(path, ReadOptions())) as source:
        if records.is_json(source) and any("suggested_spans" in one for one in records.sample(source)):
            yield from ((sentence, SUSPECT, own) for sentence, own in _suspects(source, sentences).items())
            return
    tasks = (replace(one, meta=one.meta | {IS_UNCHECKED: False}) for one in documents_in(path, ReadOptions()))
    drawn = sentences_in(tasks, Notes())
    try:
        pairs = pair_up(sentences, drawn, must_all_match=True).checked if drawn else []
    except GritnerError as error:
        raise InputError(path, _OTHER_INPUT) from error
    yield from ((sentences[one.place], one.picked_by, []) for one in pairs)


def _suspects(source: Source, sentences: list[Sentence]) -> dict[Sentence, list[Suggestion]]:
    found: dict[Sentence, list[Suggestion]] = {}
    for line, text in source.lines():
        if not text.strip():
            continue
        try:
            record = json.loads(text)
            sentence = sentences[record["sentence"]]
            if " ".join(sentence.words[record["start"] : record["end"]]) != record["text"]:
                raise source.error(_OTHER_INPUT, line)
            (start, end, _), *names = (
                Span(
                    sentence.tokens[one["start"]].start,
                    sentence.tokens[one["end"] - 1].end,
                    str(one.get("label")),
                )
                for one in [record, *record["suggested_spans"]]
            )
            suggestion = Suggestion(
                start, end, names, str(record["kind"]), share(float(record["score"])) or 0.0
            )
        except IndexError as error:
            raise source.error(_OTHER_INPUT, line) from error
        except (KeyError, TypeError, ValueError) as error:
            raise source.error("this is not a suspect as `gritner audit` writes them", line) from error
        if sentence not in found or suggestion.score > PROBABLE:  # The others would only distract.
            found.setdefault(sentence, []).append(suggestion)
    return found
