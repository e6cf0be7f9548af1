"""Training a tagger on labelled text."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from gritner.api.files import LabelledInputs
from gritner.api.labelled import read_sentences, require_training
from gritner.api.repairing import check_scope, language_of
from gritner.errors import GritnerError, check_choice, check_positive
from gritner.model.source import ModelSource, find_encoder
from gritner.model.torch_engine import has_gpu
from gritner.retrieval.base import FORMS
from gritner.retrieval.model_context import gold_context
from gritner.retrieval.opening import RETRIEVERS, open_retriever
from gritner.storage import StrPath
from gritner.training import recipe as recipes
from gritner.training.checking import check_data
from gritner.training.checkpoints import check_output
from gritner.training.corpus import Sentence, TagSet, hold_out, word_count
from gritner.training.recipe import Recipe

PAPER_CRF_RATIO = 5000


def train(
    train: LabelledInputs,
    output: StrPath,
    *,
    dev: LabelledInputs | None = None,
    encoder: StrPath | None = None,
    kb: StrPath | None = None,
    clean: LabelledInputs | None = None,
    noisy_labels: bool = False,
    noise_layer: bool = False,
    fast: bool = False,
    minutes: float | None = None,
    epochs: float | None = None,
    seed: int = 0,
    language: str | None = None,
    scope: str = "document",
    repair: bool | None = None,
    typos: float | None = None,
    without: Iterable[str] = (),
    layers: int | None = None,
    freeze: int | None = None,
    learning_rate: float | None = None,
    crf_rate: float | None = None,
    checkpoints: int = 4,
    paper: bool = False,
    retriever: str | None = None,
    views: str | None = None,
    context: str | None = None,
    context_subtokens: int = 512,
    gold: StrPath | None = None,
    gold_dev: StrPath | None = None,
    from_: str | None = None,
    label_list: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Train a model into a new folder, or finish a run that was stopped. docs/training.md has the options.

    Returns what the model card says: the dev `scores` for each view, and the `history` of checkpoints.
    """
    started = time.monotonic()
    check_scope(scope)
    check_positive(minutes=minutes, epochs=epochs, layers=layers, checkpoints=checkpoints)
    check_positive(learning_rate=learning_rate, crf_rate=crf_rate, context_subtokens=context_subtokens)
    _check_retrieval(retriever, views, context, kb, gold or gold_dev)
    is_paper = paper or retriever is not None
    if is_paper and (fast or typos or repair):
        raise GritnerError("The paper's recipe has no --fast, --typos or --repair.")
    if noise_layer and clean is None:
        raise GritnerError("--noise-layer estimates its matrix from a sample; give that with --clean FILE.")
    parts = () if is_paper else _parts(without, repair is not False)
    if kb is not None and "repair" not in parts and retriever not in ("bm25", "dense"):
        raise GritnerError("--kb serves repair, or --retriever bm25 or dense, and this run has neither.")
    check_output(output)
    language = language_of(language, kb if "repair" in parts else None)

    sentences = read_sentences(train, from_, label_list)
    held = None if dev is None else read_sentences(dev, from_, label_list)
    checked = [] if clean is None else read_sentences(clean, None, label_list)
    check_data(sentences + checked, held)
    if retriever == "gold":
        _add_gold(sentences, gold, "--gold")
        _add_gold(held or [], gold_dev, "--gold-dev")
    tag_set = TagSet.of(sentences + checked)

    require_training()
    from gritner.training.fitting import Run, fit

    source = find_encoder(encoder or recipes.ENCODERS[fast, language == "en"])
    rate = learning_rate or recipes.default_rate(source)
    recipe = Recipe(
        recipes.public_name(source.name),
        *depths(source, fast, is_paper, layers, freeze),
        parts=parts,
        typos=_typos(typos) if "typos" in parts else 0.0,
        epochs=epochs or recipes.default_epochs(word_count(sentences), fast, minutes is not None),
        minutes=minutes,
        learning_rate=rate,
        crf_rate=crf_rate or min(rate * PAPER_CRF_RATIO, 0.05 if is_paper else 0.02),
        seed=seed,
        language=language,
        scope=scope,
        is_paper=is_paper,
        retriever=retriever,
        views=views or "kl",
        context=context or "sent",
        context_subtokens=context_subtokens,
        checkpoints=checkpoints,
    )
    run = Run(source, recipe, tag_set, sentences, held or [], kb)
    if clean is not None or noisy_labels:
        from gritner.labels.training import through_wrong_labels

        run = through_wrong_labels(run, checked if clean is not None else None, noise_layer)
    if dev is None:
        run.train, run.dev = hold_out(run.train, needed=run.closing)
    return fit(run, output, started)


def depths(
    source: ModelSource, fast: bool, is_paper: bool, layers: int | None = None, freeze: int | None = None
) -> tuple[int, int | None]:
    """How many layers to keep, and how many of them to freeze."""
    kept = layers or (source.layers if is_paper else recipes.default_layers(source, fast, has_gpu()))
    if source.hint_layer is not None:  # Its hints were learnt for that layer.
        freeze = source.hint_layer
    elif freeze is None and not is_paper:
        freeze = 0 if fast or has_gpu() else kept // 2
    if kept > source.layers or not 0 <= (freeze or 0) < max(kept, 1):
        raise GritnerError(
            f"{source.name} has {source.layers} layers. --layers cannot be more, and --freeze must be fewer "
            f"than are kept, not {kept} and {freeze or 0}."
        )
    return kept, freeze


def _parts(without: Iterable[str], repair: bool) -> tuple[str, ...]:
    left_out = [without] if isinstance(without, str) else list(without)
    for part in left_out:
        check_choice("--without", part, recipes.PARTS)
    if not repair or "repair" in left_out:
        left_out += ["repair", "adaptation", "names"]
    return tuple(part for part in recipes.PARTS if part not in left_out)


def _typos(level: float | None) -> float:
    if level is not None and not 0 <= level <= 1:
        raise GritnerError(f"--typos must be between 0 and 1, not {level}.")
    return recipes.TYPOS if level is None else level


def _check_retrieval(
    retriever: str | None, views: str | None, context: str | None, kb: StrPath | None, gold: StrPath | None
) -> None:
    if retriever is None and (views or context):
        raise GritnerError("--views and --context go with --retriever.")
    if gold and retriever != "gold":
        raise GritnerError("--gold and --gold-dev go with --retriever gold.")
    if retriever is None:
        return
    check_choice("--retriever", retriever, (*RETRIEVERS, "gold"))
    check_choice("--views", views or "kl", recipes.VIEWS)
    check_choice("--context", context or "sent", FORMS)
    if retriever in ("bm25", "dense"):
        if kb is None:
            raise GritnerError(f"--retriever {retriever} needs a knowledge base, as --kb KB.")
        open_retriever(kb, retriever)


def _add_gold(sentences: list[Sentence], path: StrPath | None, option: str) -> None:
    if sentences:
        contexts = gold_context(path, option)([sentence.text for sentence in sentences])
        for sentence, context in zip(sentences, contexts, strict=True):
            sentence.context = context
