"""Checking labels, finding the wrong ones, and making labels from name lists."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from gritner.api.arguments import OUTPUT_FLAGS, Clean, DecisionsPath, Inputs, Noisy, Output, Overwrite
from gritner.api.files import process, write
from gritner.document import Document
from gritner.errors import GritnerError, check_choice, option
from gritner.formats import options
from gritner.formats.options import AS_INPUT, LabelledInputs, ReadOptions, WriteOptions
from gritner.formats.streams import suffix_of
from gritner.labels.settings import SampleSettings
from gritner.options import Argument, Help, with_settings
from gritner.settings import AuditSettings, MatrixSettings, RepairSettings
from gritner.storage import StrPath

_AUDIT_FORMATS = {
    **dict.fromkeys(("", ".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".json": "label-studio",
}


@with_settings
def sample(
    inputs: Inputs,
    output: Output = None,
    *,
    clean: Annotated[
        LabelledInputs | None, Help("Sentences that were already checked.", "FILE", repeats=True)
    ] = None,
    decisions: DecisionsPath = None,
    sampling: SampleSettings,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Draw sentences to check by hand, by default at random. A .json output holds Label Studio tasks."""
    from gritner.labels.decided import decided_data
    from gritner.labels.sampling import drawn
    from gritner.training.run import Data, require_training

    suffix = suffix_of(output or "")
    to = writing.to or {".json": "label-studio", ".jsonl": "jsonl"}.get(suffix)
    if sampling.useful:
        if (to := to or suffix or "jsonl") not in ("jsonl", "label-studio"):
            raise GritnerError(
                f"With {option('useful', True)}, write a .jsonl or .json file. Other formats cannot say "
                "which sentences are the random ones."
            )
        require_training()

    def draw(documents: Iterable[Document]) -> Iterator[Document]:
        if decisions is None:
            return drawn(Data.read(documents, None, clean, reading), sampling, reading.language, to)
        data = decided_data(documents, None, clean, reading, decisions, is_noisy=True)
        return drawn(data, sampling, reading.language, to)

    process(inputs, output, draw, reading, replace(writing, to=to), AS_INPUT, [clean, decisions])


@with_settings
def merge(
    noisy: Annotated[options.Inputs, Argument("The labelled data.")],
    clean: Clean,
    output: Output = None,
    *,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Write the data with the checked sentences' labels in place of its own."""
    from gritner.labels.sampling import merged

    process(noisy, output, partial(merged, clean=clean, reading=reading), reading, writing, AS_INPUT, [clean])


@with_settings
def noise_matrix(
    noisy: Noisy,
    clean: Clean,
    output: Annotated[StrPath | None, Help("An HTML file for a heat map.", "FILE", OUTPUT_FLAGS)] = None,
    *,
    overwrite: Overwrite = False,
    estimating: MatrixSettings,
    reading: ReadOptions,
) -> dict[str, Any]:
    """Estimate how each true class gets labelled, and how sure that estimate is.

    `matrix[i][j]` is the chance that a token of `labels[i]` is given `labels[j]`. `expected_error` is its
    expected squared error, and `tokens_needed` says what would bring that to `target_error`.
    """
    from gritner.formats.processing import check_apart
    from gritner.labels.estimation import estimated_noise
    from gritner.report.labels import write_matrix
    from gritner.training.corpus import read_sentences

    if output is not None and _AUDIT_FORMATS.get(suffix_of(output)) != "html":
        raise GritnerError(f"{output}: the heat map is a web page, so its name must end in .html.")
    check_apart(output, noisy, clean)
    result = estimated_noise(read_sentences(noisy, reading), read_sentences(clean, reading), estimating)
    if output is not None:
        write_matrix(result, output, overwrite)
    return result


@with_settings
def audit(
    inputs: Annotated[LabelledInputs, Argument("Labelled files.", "INPUT...")],
    output: Annotated[
        StrPath | None, Help("A .jsonl or .html file, or .json for Label Studio.", "OUT", OUTPUT_FLAGS)
    ] = None,
    *,
    clean: Annotated[LabelledInputs | None, Help("Sentences that were already checked.", "FILE")] = None,
    probabilities: Annotated[StrPath | None, Help("A .npy file for the predictions.", "FILE")] = None,
    to: Annotated[str | None, Help("The output's format.", "jsonl|html|label-studio")] = None,
    overwrite: Overwrite = False,
    auditing: AuditSettings,
    reading: ReadOptions,
) -> list[dict[str, Any]]:
    """Rank the labels that are probably wrong, each with a suggestion.

    The suspect spans are returned, worst first, and written to `output`, which may be `-`. `probabilities`
    gets the judges' predictions as [tokens, tags], in the order O, then B and I of each sorted type.
    """
    from gritner.formats.processing import check_apart, check_output
    from gritner.formats.records import dump
    from gritner.formats.writing import write_stream
    from gritner.report.labels import write_audit
    from gritner.training.run import Data, require_training

    to = to or _AUDIT_FORMATS.get(suffix_of(output or ""), suffix_of(output or ""))
    check_choice("to", to, ("jsonl", "html", "label-studio"))
    for path in (output, probabilities):
        check_apart(path, inputs, clean or ())
        check_output(path, WriteOptions(overwrite=overwrite))
    require_training()
    from gritner.labels.audit import Audit

    found = Audit(Data.read(inputs, None, clean, reading), auditing)
    if probabilities:
        write_stream([found.probabilities()], probabilities, overwrite)
    if output is not None and to == "label-studio":
        write(found.tasks(), output, to=to, overwrite=overwrite)
    elif output is not None and to == "html":
        write_audit(found.records, found.surroundings, output, overwrite)
    elif output is not None:
        write_stream((dump(one) + "\n" for one in found.records), output, overwrite)
    return found.records


@with_settings
def label(
    inputs: Inputs,
    output: Output = None,
    *,
    names: Annotated[options.Inputs, Help("A list of names, one a line.", "TYPE=FILE...")],
    repair: Annotated[bool, Help("Also match each word as it was probably meant.")] = True,
    repairing: RepairSettings,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Label text from name lists, in spite of typos and inflection."""
    from gritner.knowledge.names import typed_lists
    from gritner.language import fixed_language
    from gritner.pipeline import labelled_from_lists

    if not (lists := typed_lists(names)):
        raise GritnerError(f"Give at least one list, as in {option('names', 'PER=people.txt')}.")
    reading = replace(reading, language=fixed_language(repairing), ignore_labels=True)
    transform = partial(labelled_from_lists, lists=lists, repair=repairing if repair else None)
    process(
        inputs,
        output,
        transform,
        reading,
        writing,
        also_read=[*(one.path for one in lists), repairing.keep_file],
    )
