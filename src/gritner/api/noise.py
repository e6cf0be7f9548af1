"""Making noisy data, and describing it."""

from functools import partial
from typing import Annotated

from gritner.api.arguments import Inputs, Output
from gritner.api.files import process
from gritner.formats.options import AS_INPUT, LabelledInputs, ReadOptions, WriteOptions
from gritner.options import Argument, Help, with_settings
from gritner.settings import NoiseSettings
from gritner.storage import StrPath


@with_settings
def corrupt(
    inputs: Inputs,
    output: Output = None,
    *,
    noise: NoiseSettings,
    reading: ReadOptions,
    writing: WriteOptions,
) -> None:
    """Add typos or OCR errors to text and keep its labels, or make its labels wrong."""
    from gritner.formats.notes import Notes
    from gritner.noise.corrupting import corrupted

    notes = Notes()
    transform = partial(corrupted, noise=noise, language=reading.language or "en", notes=notes)
    process(inputs, output, transform, reading, writing, AS_INPUT)
    notes.report(output or "standard output")


def describe(
    noisy: Annotated[LabelledInputs, Argument("The noisy text.")],
    clean: Annotated[LabelledInputs, Argument("The same sentences without the noise, in the same order.")],
    *,
    bertscore: Annotated[bool, Help("Also compare them by BERTScore.")] = False,
    encoder: Annotated[StrPath | None, Help("The encoder for BERTScore.")] = None,
) -> dict[str, float]:
    """Say how noisy a text is, in percent.

    The result has the `error_rate` of characters, `tokens_intact`, `entities_intact`, and any `bertscore`.
    """
    from gritner.formats.reading import documents_in
    from gritner.metrics.damage import damage, sentences_in

    seen, meant = (sentences_in(documents_in(side, ReadOptions())) for side in (noisy, clean))
    figures = damage(seen, meant)
    if bertscore or encoder:
        from gritner.retrieval.bertscore import DEFAULT_MODEL, pair_scores

        texts = [[sentence.text for sentence in side] for side in (seen, meant)]
        figures["bertscore"] = 100 * float(pair_scores(texts[0], texts[1], encoder or DEFAULT_MODEL).mean())
    return figures
