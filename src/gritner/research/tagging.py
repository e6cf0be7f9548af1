"""Tagging with the paper's retrieval view."""

from dataclasses import replace
from functools import partial

from gritner.errors import GritnerError, option
from gritner.model.files import SENTENCES
from gritner.model.manifest import Retrieval
from gritner.model.source import ModelSource
from gritner.model.windows import Window
from gritner.pipeline import model_tagger
from gritner.progress import log
from gritner.recognition.model import ModelRecogniser
from gritner.research.context import ContextFinder, gold_context, retrieved_context, with_context
from gritner.research.settings import ContextSettings
from gritner.settings import TagSettings
from gritner.storage import StrPath
from gritner.tagger import Tagger


class RetrievalRecogniser(ModelRecogniser):
    def __init__(self, find: ContextFinder, limit: int, source: ModelSource, threads: int) -> None:
        super().__init__(source, threads)
        self._find, self._limit = find, limit

    def windows(self, passages: list[list[str]]) -> list[Window]:
        contexts, cutter = self._find([*map(" ".join, passages)]), self.classifier.encoder.cutter
        return [with_context(one, contexts[one.passage], self._limit, cutter) for one in cutter.cut(passages)]


def retrieval_tagger(source: ModelSource, settings: TagSettings, context: ContextSettings) -> Tagger:
    """With the model's retriever, if what that needs was given."""
    retrieval = source.manifest.retrieval if source.manifest else None
    if retrieval is None or (context.gold is not None and retrieval.retriever != "gold"):
        raise GritnerError(f"{option('gold')} is for a model that was trained with the gold retriever.")
    find = _context_finder(source, retrieval, settings.kb, context.gold) if context.retrieve else None
    if not settings.repair:  # The knowledge base is then the retriever's alone.
        settings = replace(settings, kb=None)
    if find is None:
        return model_tagger(source, settings)
    return model_tagger(source, settings, partial(RetrievalRecogniser, find, retrieval.subtokens))


def _context_finder(
    source: ModelSource, retrieval: Retrieval, kb: StrPath | None, gold: StrPath | None
) -> ContextFinder | None:
    if gold is not None:
        return gold_context(gold, "gold")
    is_gold = retrieval.retriever == "gold"
    kb = source.folder / SENTENCES if retrieval.retriever == "self" else kb
    if kb is None or is_gold:
        log.info(f"Tagging without retrieval, since there is no {option('gold' if is_gold else 'kb')}.")
        return None
    return retrieved_context(kb, retrieval.retriever, retrieval.context)
