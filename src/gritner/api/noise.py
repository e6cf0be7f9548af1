"""Making noisy data, and describing it."""

import random
from collections.abc import Iterable, Iterator, Sequence

from gritner.api.files import AS_INPUT, LabelledInputs, documents_in, process
from gritner.document import Document
from gritner.errors import GritnerError, check_choice, check_positive
from gritner.formats import Inputs
from gritner.formats.base import Notes
from gritner.metrics.damage import damage, sentences_in
from gritner.noise.labels import KINDS, with_wrong_labels
from gritner.noise.typos import with_typos
from gritner.storage import StrPath


def corrupt(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    typos: float | None = None,
    ocr: int | None = None,
    labels: str | None = None,
    level: float | None = None,
    flip: Sequence[str] = (),
    seed: int = 0,
    language: str = "en",
    workers: int | None = None,
    from_: str | None = None,
    to: str | None = None,
    lines: bool = False,
    label_list: Sequence[str] | None = None,
) -> None:
    """Add typos at a level from 0 to 1, or OCR errors at a level from 1 to 4. Labels are kept.

    Or keep the text, and make `labels` wrong with the probability `level`. Each `flip` is TRUE=GIVEN.
    """
    if [typos, ocr, labels].count(None) != 2:
        raise GritnerError("Choose one kind of noise: --typos LEVEL, --ocr LEVEL or --labels KIND.")
    if labels is None and (level is not None or flip):
        raise GritnerError("--level and --flip go with --labels.")
    if labels is not None:
        check_choice("--labels", labels, KINDS)
        if level is None or not 0 <= level <= 1:
            raise GritnerError("--labels needs a --level between 0 and 1.")
    if typos is not None and not 0 <= typos <= 1:
        raise GritnerError(f"--typos must be between 0 and 1, not {typos}.")
    if ocr not in (None, 1, 2, 3, 4):
        raise GritnerError(f"--ocr must be 1, 2, 3 or 4, not {ocr}.")
    check_positive(workers=workers)
    notes = Notes()

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        if ocr is not None:
            from gritner.noise.relabelling import through_ocr

            return through_ocr(documents, ocr, seed, language, workers, notes)
        rng = random.Random(seed)
        if labels is not None:
            return with_wrong_labels(
                documents, labels, level or 0, [flip] if isinstance(flip, str) else flip, rng, notes
            )
        return (with_typos(document, typos or 0, rng) for document in documents)

    process(
        inputs,
        output,
        transform,
        from_=from_,
        to=to,
        lines=lines,
        language=language,
        label_list=label_list,
        default_to=AS_INPUT,
    )
    notes.report(output or "standard output")


def describe(
    noisy: LabelledInputs, clean: LabelledInputs, *, bertscore: bool = False, encoder: StrPath | None = None
) -> dict[str, float]:
    """The `error_rate` of characters, `tokens_intact` and `entities_intact`, and on request `bertscore`.

    All are in percent. The two sides must have the same sentences in the same order.
    """
    seen, meant = sentences_in(documents_in(noisy)), sentences_in(documents_in(clean))
    if len(seen) != len(meant) or not meant:
        raise GritnerError(
            f"The noisy text has {len(seen):,} sentences and the clean one {len(meant):,}, so they cannot "
            "be paired. Convert the clean text to .conll, corrupt that file, and describe those two."
        )
    figures = damage(seen, meant)
    if bertscore or encoder:
        from gritner.retrieval.bertscore import DEFAULT_MODEL, pair_scores

        texts = [[sentence.text for sentence in side] for side in (seen, meant)]
        figures["bertscore"] = 100 * float(pair_scores(texts[0], texts[1], encoder or DEFAULT_MODEL).mean())
    return figures
