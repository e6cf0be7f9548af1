"""Each setting, declared once. Python, the command line, the server, spaCy and Ray all take these."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

from gritner.errors import GritnerError, check_choice, check_positive, check_share, option
from gritner.options import Help
from gritner.storage import StrPath

DEFAULT_MODEL = "default"  # It comes with the package.
SCOPES = ("document", "sentence")
SAMPLINGS = ("variable", "fixed")
PARTS = ("repair", "adaptation", "hints", "names", "typos", "balance")  # Of the training recipe.

Keep = StrPath | Iterable[str] | None
Model = Annotated[
    StrPath | None,
    Help("A trained model's folder, or a Hugging Face token classifier. Default: gritner's own."),
]
Encoder = Annotated[
    StrPath | None,
    Help(f"A Hugging Face encoder, or {DEFAULT_MODEL}. Default: RoBERTa, or XLM-R beyond English."),
]
Scope = Annotated[str, Help("How much of the text informs the reading of a word.", "|".join(SCOPES))]
Seed = Annotated[int, Help("The same seed gives the same result.")]


@dataclass(frozen=True)
class LanguageSettings:
    kb: Annotated[StrPath | None, Help("A knowledge base for repair to draw on.", "FOLDER")] = None
    language: Annotated[
        str | None,
        Help(
            "The text's language. Default: the knowledge base's or the trained model's, else detected.",
            "CODE",
        ),
    ] = None


@dataclass(frozen=True)
class RepairSettings(LanguageSettings):
    scope: Scope = "document"
    keep: Annotated[Keep, Help("Words that repair must never change.", "FILE")] = None
    min_repair_confidence: Annotated[
        float | None, Help("Show no repair that is less likely than this. Default: 0.7.", "P")
    ] = None
    case_only: Annotated[bool, Help("Restore letter case, and change no spelling.")] = False
    language_model: Annotated[
        bool | None, Help("Ask a language model about doubtful words. Default: only in `repair`.")
    ] = None

    def __post_init__(self) -> None:
        check_choice("scope", self.scope, SCOPES)
        check_share(min_repair_confidence=self.min_repair_confidence)

    @property
    def keep_file(self) -> StrPath | None:
        return self.keep if isinstance(self.keep, str | os.PathLike) else None


@dataclass(frozen=True)
class TagSettings(RepairSettings):
    model: Model = None
    repair: Annotated[
        bool | None,
        Help("Read each word as it was probably meant. Default: on, or as the model was trained."),
    ] = None
    types: Annotated[Iterable[str], Help("What a GLiNER model is to find.", "TYPE,...")] = ()
    names: Annotated[
        StrPath | Iterable[StrPath],
        Help("Also find the names in this list or table.", "TYPE=FILE", repeats=True),
    ] = ()
    pattern: Annotated[
        Iterable[str],
        Help("Also find what this matches; or give email, phone or money.", "TYPE=REGEX", repeats=True),
    ] = ()
    exact: Annotated[bool, Help("Match names and patterns only as they are written.")] = False
    dates: Annotated[bool, Help("Also find dates, in English, German and French, as ISO 8601.")] = False
    min_confidence: Annotated[float, Help("Leave out entities less likely than this.", "P")] = 0.0
    threads: Annotated[int | None, Help("How many cores to use. Default: all.", "N")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "types", as_tuple(self.types))
        object.__setattr__(self, "names", as_tuple(self.names))
        object.__setattr__(self, "pattern", as_tuple(self.pattern))
        check_share(min_confidence=self.min_confidence)
        check_positive(threads=self.threads)


@dataclass(frozen=True)
class RunSettings(LanguageSettings):
    """What `train` and `harden` share."""

    language: Annotated[
        str | None,
        Help("The text's language. Default: the knowledge base's or the model's, else detected.", "CODE"),
    ] = None
    encoder: Encoder = None
    fast: Annotated[bool, Help("Make a small model, many times faster.")] = False
    minutes: Annotated[float | None, Help("Fit the whole run into this time.")] = None
    epochs: Annotated[float | None, Help("Passes over the data. Default: 3, or more for a small set.")] = None
    seed: Seed = 0

    def __post_init__(self) -> None:
        check_positive(minutes=self.minutes, epochs=self.epochs)


@dataclass(frozen=True)
class TrainSettings(RunSettings):
    scope: Scope = "document"
    repair: Annotated[bool | None, Help("Train on the repaired text. Default: on.")] = None
    typos: Annotated[float | None, Help("The highest level of fresh typos. Default: 0.3.")] = None
    without: Annotated[Iterable[str], Help("Leave out a part of the recipe.", "PART", repeats=True)] = ()
    layers: Annotated[int | None, Help("Keep only so many of the encoder's layers.")] = None
    freeze: Annotated[int | None, Help("Lower layers that stay fixed. Default on a CPU: half.")] = None
    rank: Annotated[
        int | None, Help("Learn and save only a difference from the encoder, of this rank, such as 16.", "N")
    ] = None
    keep_types: Annotated[bool, Help("Keep the encoder's own types beside those of the data.")] = False
    learning_rate: Annotated[float | None, Help("The encoder's. Default: by its width.", "RATE")] = None
    crf_rate: Annotated[float | None, Help("The CRF's learning rate.", "RATE")] = None
    checkpoints: Annotated[int, Help("How often to score the dev data.", "N")] = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("scope", self.scope, SCOPES)
        check_positive(layers=self.layers, rank=self.rank, checkpoints=self.checkpoints)
        check_positive(learning_rate=self.learning_rate, crf_rate=self.crf_rate)
        check_share(typos=self.typos)
        object.__setattr__(self, "without", as_tuple(self.without))
        for part in self.without:
            check_choice("without", part, PARTS)

    @property
    def parts(self) -> tuple[str, ...]:
        left_out = {*self.without}
        if self.repair is False or "repair" in left_out:
            left_out |= {"repair", "adaptation", "names"}
        return tuple(part for part in PARTS if part not in left_out)


def _renaming(pair: str) -> tuple[str, str | None]:
    old, equals, new = (part.strip() for part in pair.partition("="))
    if not (old and equals):
        raise GritnerError(f"{option('label_map')} takes OLD=NEW, or OLD= to drop a type, not {pair!r}")
    return old, new or None


@dataclass(frozen=True)
class ScoreSettings:
    label_map: Annotated[
        Mapping[str, str | None] | None,
        Help("Rename types on both sides. OLD= drops a type.", "OLD=NEW,...", parse=_renaming),
    ] = None
    overlap: Annotated[bool, Help("Count a name as found if it overlaps a gold one of its type.")] = False
    subset: Annotated[bool, Help("The gold has only some of the sentences; score those.")] = False


@dataclass(frozen=True)
class AuditSettings(LanguageSettings):
    model: Annotated[StrPath | None, Help("A tagger that has not learnt from these labels.")] = None
    encoder: Encoder = None
    limit: Annotated[int | None, Help("Only the worst so many.", "N")] = None
    repair: Annotated[bool, Help("The text is noisy too.")] = False
    seed: Seed = 0

    def __post_init__(self) -> None:
        check_positive(limit=self.limit)


@dataclass(frozen=True)
class MatrixSettings:
    sampling: Annotated[str, Help("How tokens are drawn.", "|".join(SAMPLINGS))] = "variable"
    tokens: Annotated[int | None, Help("Draw so many: in all, or if fixed, of each class.", "N")] = None
    target_error: Annotated[float, Help("Say how many more tokens would reach this.", "E")] = 0.01
    seed: Seed = 0

    def __post_init__(self) -> None:
        check_choice("sampling", self.sampling, SAMPLINGS)
        check_positive(tokens=self.tokens, target_error=self.target_error)


@dataclass(frozen=True)
class NoiseSettings:
    typos: Annotated[float | None, Help("The level of typos, such as 0.2.", "LEVEL")] = None
    ocr: Annotated[
        int | None, Help("Print and recognise: 1 clean, 2 distorted, 3 on a noisy backdrop, 4 both.", "LEVEL")
    ] = None
    labels: Annotated[str | None, Help("Make labels wrong instead.", "uniform|single-flip|multi-flip")] = None
    level: Annotated[float | None, Help("The chance that a token's label changes.", "P")] = None
    flip: Annotated[Iterable[str], Help("Such as PER=O.", "TRUE=GIVEN", repeats=True)] = ()
    seed: Seed = 0
    workers: Annotated[int | None, Help("Tesseract processes. Default: one for each core.", "N")] = None

    def __post_init__(self) -> None:
        if [self.typos, self.ocr, self.labels].count(None) != 2:
            raise GritnerError(
                f"Choose one kind of noise: {option('typos')}, {option('ocr')} or {option('labels')}."
            )
        if self.labels is None and (self.level is not None or self.flip):
            raise GritnerError(f"{option('level')} and {option('flip')} go with {option('labels')}.")
        if self.labels is not None and self.level is None:
            raise GritnerError(f"{option('labels')} needs a {option('level')} between 0 and 1.")
        check_share(typos=self.typos, level=self.level)
        check_choice("ocr", 1 if self.ocr is None else self.ocr, (1, 2, 3, 4))
        check_positive(workers=self.workers)


@dataclass(frozen=True)
class SearchSettings:
    whole_words: Annotated[bool, Help("The paper's BM25.")] = False
    exact: Annotated[bool, Help("Self retrieval with no shortlist.")] = False
    encoder: Annotated[StrPath | None, Help("The encoder for self retrieval.")] = None


def as_tuple(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    """For a setting that takes one word or path, or several."""
    return tuple(os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given))
