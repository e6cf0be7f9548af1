"""Which language a text is in."""

from dataclasses import dataclass

from gritner.errors import option
from gritner.knowledge.base import KnowledgeBase, is_url
from gritner.model.source import ModelSource, find_model
from gritner.progress import log
from gritner.settings import DEFAULT_MODEL, LanguageSettings, TagSettings
from gritner.steps import Batch

MULTILINGUAL_MODEL = "Davlan/bert-base-multilingual-cased-ner-hrl"


def text_language(settings: LanguageSettings, model: ModelSource | None = None) -> str:
    """The knowledge base's, or the one given, or the trained model's, or English."""
    if settings.kb is not None and not is_url(settings.kb):
        return KnowledgeBase(settings.kb).checked_language(settings.language)
    return settings.language or (model.manifest.language if model and model.manifest else "en")


def tagged_language(settings: TagSettings) -> str:
    return text_language(settings, find_model(settings.model) if settings.model else None)


@dataclass
class EnglishOnlyNotice:
    """A step that says, once, that the default model has met another language."""

    is_given: bool = False

    def __call__(self, batch: Batch) -> None:
        readings = (stretch.reading for stretch in batch.stretches)
        if any(one.foreign_words > max(sum(map(len, one.sentences)) * 0.35, 4) for one in readings):
            self.give()

    def give(self) -> None:
        if not self.is_given:
            log.warning(
                f"{DEFAULT_MODEL} knows only English, and this text is in another language. Choose a model "
                f"for that language, such as {option('model', MULTILINGUAL_MODEL)}, and name it with "
                f"{option('language')}."
            )
        self.is_given = True
