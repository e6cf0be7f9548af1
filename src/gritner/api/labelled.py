"""What the commands that learn from labels share."""

import os
from collections.abc import Sequence

from gritner.api.files import LabelledInputs, documents_in
from gritner.errors import require
from gritner.formats.base import Notes
from gritner.training.corpus import Sentence, sentences_in


def require_training() -> None:
    # Torch's threads would spin while ONNX Runtime and repair need their cores. It reads this on import.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    require("accelerate", "train"), require("transformers", "train")


def read_sentences(
    inputs: LabelledInputs, from_: str | None = None, label_list: Sequence[str] | None = None
) -> list[Sentence]:
    notes = Notes()
    sentences = sentences_in(documents_in(inputs, from_, label_list), notes)
    only = inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs
    notes.report(only if isinstance(only, str | os.PathLike) else "The labels")
    return sentences
