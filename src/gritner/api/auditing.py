"""Finding wrong labels, and making labels from name lists."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gritner.api.files import LabelledInputs, check_apart, process, write
from gritner.api.labelled import read_sentences, require_training
from gritner.api.repairing import language_of, make_repairer
from gritner.document import Document, Span, overlapping
from gritner.errors import GritnerError, check_choice, check_positive
from gritner.formats import Inputs, records
from gritner.formats.reading import paths_in
from gritner.formats.streams import suffix_of
from gritner.formats.writing import write_stream
from gritner.knowledge.names import NameList, read_names
from gritner.labels.distant import NameMatcher
from gritner.labels.pairing import Pairing, as_task, pair_up
from gritner.model.classifier import Classifier
from gritner.model.source import find_encoder, find_model
from gritner.parallel import usable_cores
from gritner.progress import log
from gritner.repair.reading import Reader, as_written
from gritner.repair.stretches import read_stretches
from gritner.report.labels import write_audit
from gritner.storage import StrPath, replacing
from gritner.training.corpus import Sentence, TagSet
from gritner.training.recipe import ENCODERS

if TYPE_CHECKING:
    from gritner.labels.auditing import Suspect

_OUTPUTS = {
    "": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".html": "html",
    ".htm": "html",
    ".json": "label-studio",
}


def audit(
    inputs: LabelledInputs,
    output: StrPath | None = None,
    *,
    model: StrPath | None = None,
    clean: LabelledInputs | None = None,
    encoder: StrPath | None = None,
    limit: int | None = None,
    repair: bool = False,
    kb: StrPath | None = None,
    language: str | None = None,
    seed: int = 0,
    probabilities: StrPath | None = None,
    from_: str | None = None,
    to: str | None = None,
    label_list: Sequence[str] | None = None,
) -> list[dict[str, Any]]:
    """The suspect spans, worst first. They are also written to `output`, which may be `-`.

    The judges are cross-validated probes on `encoder`, and any `model`. `probabilities` names a NumPy file
    for their own predictions, [tokens, tags], in the order O, then B and I of each sorted type.
    """
    to = to or _OUTPUTS.get(suffix_of(output or ""), suffix_of(output or ""))
    check_choice("--to", to, ("jsonl", "html", "label-studio"))
    check_positive(limit=limit)
    for path in (output, probabilities):
        check_apart(path, inputs, clean or ())
    require_training()
    from gritner.labels.auditing import suspects
    from gritner.labels.judges import judged

    sentences = read_sentences(inputs, from_, label_list)
    pairing = (
        Pairing([], []) if clean is None else pair_up(sentences, read_sentences(clean, None, label_list))
    )
    tag_set = TagSet.of(sentences + pairing.separate, *(one.tags for one in pairing.checked))
    if not (sentences and tag_set.types):
        raise GritnerError("There are no labelled entities to check.")
    if clean is not None:
        pairing.report(sentences, tag_set)
    source = find_model(model) if model else None
    own = source.manifest if source else {}
    language = language_of(language or (None if kb else own.get("language")), kb)
    is_repaired = repair or kb or own.get("repair")
    read: Reader = make_repairer(kb, language, None, source).read if is_repaired else as_written
    classifier = Classifier(source, usable_cores()) if source else None
    name = encoder or ENCODERS[False, language == "en"]
    verdict = judged(classifier, partial(find_encoder, name), read, sentences, pairing, tag_set, seed)
    found = [one for one in suspects(verdict.tokens, verdict.scores) if one.sentence < len(sentences)][:limit]
    results = [_record(one, sentences[one.sentence]) for one in found]
    log.info(f"Suspect spans: {len(found):,}, probably wrong: {sum(one.score > 0.5 for one in found):,}.")
    if probabilities:
        with replacing(probabilities) as draft, draft.open("wb") as file:
            np.save(file, np.exp(verdict.predictions))
    if output is not None and to == "label-studio":
        write(_tasks(results, sentences), output, to=to)
    elif output is not None and to == "html":
        write_audit(results, [sentences[one.sentence].words for one in found], output)
    elif output is not None:
        write_stream((records.dump(one) + "\n" for one in results), output)
    return results


def _record(suspect: "Suspect", sentence: Sentence) -> dict[str, Any]:
    def labels(spans: list[Span]) -> str:
        return " ".join(span.label for span in spans) or "O"

    return {
        "sentence": suspect.sentence,
        "start": suspect.start,
        "end": suspect.end,
        "text": " ".join(sentence.words[suspect.start : suspect.end]),
        "kind": suspect.kind,
        "given": labels(suspect.given),
        "suggested": labels(suspect.suggested),
        "score": round(suspect.score, 6),
        "given_spans": [span._asdict() for span in suspect.given],
        "suggested_spans": [span._asdict() for span in suspect.suggested],
    }


def _tasks(results: list[dict[str, Any]], sentences: list[Sentence]) -> Iterator[Document]:
    """One for each sentence, with its given labels, and the suggestions as a note."""
    notes: dict[int, list[str]] = {}
    for one in results:
        notes.setdefault(one["sentence"], []).append(
            "{text}: {kind}, {given} may be {suggested}".format(**one)
        )
    for place, lines in notes.items():
        task = as_task(sentences[place], place, "audit", "label-studio")
        task.meta["suggestion"] = "; ".join(lines)
        yield task


def label(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    names: Inputs,
    repair: bool = True,
    kb: StrPath | None = None,
    language: str | None = None,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
) -> None:
    """Label text from name lists, each given as TYPE=FILE. A name on several takes the type of the first."""
    lists = [NameList.parse(one) for one in paths_in(names)]
    if not lists or not all(one.type for one in lists):
        raise GritnerError("Each list needs its type, as in --names PER=people.txt.")
    check_apart(output, [one.path for one in lists])

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        matcher = NameMatcher(read_names(lists))
        read: Reader = make_repairer(kb, language, None).read if repair else as_written
        unlabelled = (replace(document, entities=[]) for document in documents)
        for document, sentences, reading in read_stretches(unlabelled, read, "document", usable_cores()):
            for tokens, words in zip(sentences, reading.sentences, strict=True):
                for first, last, kind in matcher.spans(document.text, words):
                    covered = tokens[overlapping(tokens, words[first].start, words[last - 1].end)]
                    if not document.entities or document.entities[-1].end <= covered[0].start:
                        document.entities.append(document.entity(covered[0].start, covered[-1].end, kind))
            if not sentences:
                yield document

    process(
        inputs,
        output,
        transform,
        from_=from_,
        to=to,
        lines=lines,
        language=language_of(language, kb),
        ignore_labels=True,
    )
