"""The first paper's recipe, with or without its retrieval view (Ai et al., 2024)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gritner.errors import GritnerError, check_choice, option
from gritner.model.files import SENTENCES
from gritner.model.manifest import ModelManifest, Retrieval
from gritner.model.source import PACKAGED, ModelSource
from gritner.model.windows import Window, WindowCutter
from gritner.research.context import (
    ContextFinder,
    gold_context,
    retrieved_context,
    with_context,
    write_own_sentences,
)
from gritner.research.settings import PaperSettings
from gritner.retrieval.base import FORMS
from gritner.retrieval.opening import RETRIEVERS, open_retriever
from gritner.settings import PARTS, TrainSettings
from gritner.storage import StrPath
from gritner.training.corpus import Sentence
from gritner.training.recipe import CRF_RATIO, Recipe, default_recipe
from gritner.training.run import Data, Run, planned_run
from gritner.training.views import Views

MAX_CRF_RATE = 0.05


def paper_run(settings: TrainSettings, paper: PaperSettings, data: Data) -> Run:
    if settings.fast or settings.typos or settings.repair or settings.rank:
        raise GritnerError(
            f"The paper's recipe has no {option('fast')}, {option('typos')}, {option('repair')} "
            f"or {option('rank')}."
        )
    plain = replace(settings, without=PARTS)
    if paper.retriever is None:
        return planned_run(plain, data, _paper_recipe)
    retrieval = Retrieval(paper.retriever, paper.context or "sent", paper.context_subtokens)
    views = RetrievalViews(retrieval, paper.views or "kl", settings.kb)
    if paper.retriever == "gold":
        views.add_contexts(data.train, gold_context(paper.gold, "gold"))
        if data.dev:
            views.add_contexts(data.dev, gold_context(paper.gold_dev, "gold_dev"))
    run = planned_run(replace(plain, kb=None) if views.needs_kb else plain, data, _paper_recipe)
    name = f"the paper's, with retrieval: {retrieval.retriever}, {views.joined_by}, {retrieval.context}"
    depends_on = (retrieval, str(settings.kb), *views.contexts.values())
    return replace(run, recipe=replace(run.recipe, name=name), views=views, depends_on=depends_on)


def _paper_recipe(settings: TrainSettings, source: ModelSource, language: str | None, words: int) -> Recipe:
    if source.folder.parent == PACKAGED:
        raise GritnerError(
            f"The model {source.name} has learnt from clean labelled text, which the paper's setting rules "
            f"out. Choose another {option('encoder')}."
        )
    whole = replace(settings, layers=settings.layers or source.layers, freeze=settings.freeze or 0)
    recipe = default_recipe(whole, source, language, words)
    return replace(
        recipe,
        name="the paper's",
        frozen=settings.freeze if source.hint_layer is None else source.hint_layer,
        crf_rate=settings.crf_rate or min(recipe.learning_rate * CRF_RATIO, MAX_CRF_RATE),
        head_rate=recipe.learning_rate,
        dropout_from_epoch=0,
    )


class RetrievalViews(Views):
    """Each sentence also with what a retriever finds for it."""

    def __init__(self, retrieval: Retrieval, joined_by: str, kb: StrPath | None) -> None:
        check_choice("retriever", retrieval.retriever, (*RETRIEVERS, "gold"))
        check_choice("context", retrieval.context, FORMS)
        self.retrieval, self.joined_by, self.kb = retrieval, joined_by, kb
        self.trained = ("retrieval",) if joined_by == "full" else ("original", "retrieval")
        self.needs_kb = retrieval.retriever in ("bm25", "dense")
        self.contexts: dict[Sentence, str] = {}
        if self.needs_kb:
            if kb is None:
                raise GritnerError(
                    f"{retrieval.retriever} retrieval needs a knowledge base, as {option('kb')}."
                )
            open_retriever(kb, retrieval.retriever)

    def add_contexts(self, sentences: list[Sentence], find: ContextFinder) -> None:
        self.contexts.update(zip(sentences, find([one.text for one in sentences]), strict=True))

    def set_up(self, folder: Path, manifest: ModelManifest, train: list[Sentence]) -> ModelManifest:
        if self.retrieval.retriever == "self":
            write_own_sentences(folder / SENTENCES, (one.text for one in train), manifest.language or "en")
        return replace(manifest, retrieval=self.retrieval)

    def prepare(self, folder: Path, train: list[Sentence], dev: list[Sentence]) -> None:
        retriever, form, kb = self.retrieval.retriever, self.retrieval.context, self.kb or folder / SENTENCES
        for sentences in () if retriever == "gold" else filter(None, (train, dev)):
            leave_out = retriever == "self" and sentences is train
            find = retrieved_context(kb, retriever, form, is_cached=True, leave_out=leave_out)
            self.add_contexts(sentences, find)

    def of(
        self, sentences: list[Sentence], windows: list[Window], cutter: WindowCutter
    ) -> dict[str, list[Window]]:
        limit = self.retrieval.subtokens
        retrieved = [
            with_context(one, self.contexts[sentences[one.passage]], limit, cutter) for one in windows
        ]
        return {"original": windows, "retrieval": retrieved}

    def loss(self, crf: Any, views: Sequence[Any]) -> Any:
        """With the losses on the labels, this makes the paper's equation 12."""
        from gritner.research.objectives import VIEW_LOSSES

        return VIEW_LOSSES[self.joined_by](crf, *views) if views[1:] else 0.0
