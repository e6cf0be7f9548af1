"""Choosing the lexicon that repair reads with."""

import os
from functools import cache

from gritner.errors import option
from gritner.formats.streams import open_text
from gritner.knowledge.base import KnowledgeBase
from gritner.knowledge.builtin import builtin_lexicon
from gritner.language import text_language
from gritner.model.files import LEXICON
from gritner.model.masked import MaskedLanguageModel
from gritner.model.source import ModelSource
from gritner.progress import log
from gritner.repairing.adaptation import adapted_repairer
from gritner.repairing.repairer import UNRELIABLE, Policy, Repairer
from gritner.segment import split_words
from gritner.settings import Keep, RepairSettings

_shared_language_model = cache(MaskedLanguageModel)


def open_repairer(settings: RepairSettings, model: ModelSource | None = None) -> Repairer:
    """A trained model has its own lexicon, which includes the knowledge base that it was trained with."""
    kb = None if settings.kb is None else KnowledgeBase(settings.kb)
    language, keep = text_language(settings, model), kept_words(settings.keep)
    language_model = _shared_language_model() if settings.language_model else None
    policy = Policy(settings.min_repair_confidence, settings.case_only, language_model)
    if language in UNRELIABLE and policy.min_confidence is None and not policy.case_only:
        log.info(
            f"Repair would respell too many correct words in the language {language!r}, so it shows no "
            f"respellings. To see them all the same, pass {option('min_repair_confidence')}."
        )
    own = model.manifest if model else None
    if (
        model
        and own
        and own.repair
        and (kb.lexicon_key == own.knowledge_base if kb else language == own.language)
    ):
        return adapted_repairer(model.folder / LEXICON, keep, policy)
    if kb:
        return adapted_repairer(kb.lexicon_folder, keep, policy)
    return Repairer(builtin_lexicon(language), keep, policy=policy)


def kept_words(keep: Keep) -> list[str]:
    if isinstance(keep, str | os.PathLike):
        with open_text(keep) as file:
            keep = list(file)
    return [word for entry in keep or () for word in (*entry.split(), *split_words(entry))]
