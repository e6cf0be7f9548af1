"""What the commands that learn from labels share."""

import os
from collections.abc import Iterable, Sequence

from gritner.document import Document
from gritner.errors import require
from gritner.formats import Inputs, read
from gritner.formats.base import Notes
from gritner.training.corpus import Sentence, sentences_in

LabelledInputs = Inputs | Document | Iterable[Document]


def require_training() -> None:
    # Torch's threads would spin while ONNX Runtime and repair need their cores. It reads this on import.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    require("accelerate", "train"), require("transformers", "train")


def documents_in(
    inputs: LabelledInputs, from_: str | None = None, label_list: Sequence[str] | None = None
) -> Iterable[Document]:
    for one in [inputs] if isinstance(inputs, str | os.PathLike | Document) else inputs:
        yield from [one] if isinstance(one, Document) else read(one, from_=from_, label_list=label_list)


def read_sentences(
    inputs: LabelledInputs, from_: str | None = None, label_list: Sequence[str] | None = None
) -> list[Sentence]:
    notes = Notes()
    sentences = sentences_in(documents_in(inputs, from_, label_list), notes)
    notes.report(inputs if isinstance(inputs, str | os.PathLike) else "The labels")
    return sentences
