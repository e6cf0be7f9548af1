"""Which language a text is in."""

from collections import Counter
from dataclasses import dataclass, field

from gritner.errors import option
from gritner.knowledge.base import KnowledgeBase, is_url
from gritner.language_id import detected_language
from gritner.model.source import ModelSource, find_tagger
from gritner.progress import log
from gritner.settings import LanguageSettings, TagSettings
from gritner.steps import Batch

# A stray sentence is often misjudged, so a notice needs so many words, or such a share of all so far.
TELLING_WORDS, TELLING_SHARE = 200, 0.05


def fixed_language(settings: LanguageSettings, model: ModelSource | None = None) -> str | None:
    """The knowledge base's, or the one given, or the trained model's. With none of these, it is detected."""
    if settings.kb is not None and not is_url(settings.kb):
        return KnowledgeBase(settings.kb).checked_language(settings.language)
    return settings.language or (model.manifest.language if model and model.manifest else None)


def text_language(settings: LanguageSettings, model: ModelSource | None = None) -> str:
    """For what is made for one language, such as a model."""
    return fixed_language(settings, model) or "en"


def tagged_language(settings: TagSettings) -> str | None:
    return fixed_language(settings, find_tagger(settings) if settings.model else None)


@dataclass
class LanguageStep:
    """Gives each stretch its language, and each document too unless it names its own."""

    fixed: str | None

    def __call__(self, batch: Batch) -> None:
        for stretch in batch.stretches:
            text = stretch.document.text[stretch.sentences[0][0].start : stretch.sentences[-1][-1].end]
            stretch.language = self.fixed or detected_language(text, stretch.document.language)
        for document in batch.documents:
            if not document.language and document.text.strip():
                document.language = self.fixed or detected_language(document.text)


@dataclass
class LanguageNotice:
    """A step that says, once for each language, that the model is not known to handle it well."""

    model: ModelSource
    words: Counter[str] = field(default_factory=Counter)
    noted: set[str] = field(default_factory=set)

    def __call__(self, batch: Batch) -> None:
        if not (known := self.model.languages):
            return
        for stretch in batch.stretches:
            self.words[stretch.language] += stretch.size
        enough = min(TELLING_WORDS, TELLING_SHARE * self.words.total())
        for stretch in batch.stretches:
            if stretch.language not in {*known, *self.noted} and self.words[stretch.language] >= enough:
                self.noted.add(stretch.language)
                name = stretch.document.source or stretch.document.id or "This text"
                log.warning(
                    f"{name} has the language {stretch.language!r}, in which the model {self.model.name} may "
                    f"miss many names. It is known to handle {', '.join(known)}. "
                    f"Choose another with {option('model')}."
                )
