"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from gritner.formats import options
from gritner.formats.options import LabelledInputs
from gritner.options import Argument, Help
from gritner.storage import StrPath

OUTPUT_FLAGS = ("-o", "--output")

Inputs = Annotated[
    options.Inputs, Argument("Files, folders, or - for standard input.", "INPUT...", parse=Path)
]
Output = Annotated[
    StrPath | None,
    Help("Where to write; its name gives the format. Default: standard output.", "OUT", OUTPUT_FLAGS),
]
Noisy = Annotated[LabelledInputs, Argument("The labelled data.")]
Clean = Annotated[LabelledInputs, Argument("Sentences of it, with their labels checked.")]
DecisionsPath = Annotated[StrPath | None, Help("Apply what was decided in `gritner review`.", "FILE")]
Overwrite = Annotated[bool, Help("Replace a file even if it may hold a person's work.")]
