"""Repairing each stretch with the lexicon of its own language."""

from dataclasses import replace
from functools import cache
from itertools import groupby

from gritner.knowledge.builtin import offered_languages
from gritner.language import fixed_language
from gritner.model.source import ModelSource
from gritner.repairing.opening import kept_words, open_repairer
from gritner.repairing.repairer import Repairer
from gritner.repairing.step import RepairStep
from gritner.settings import RepairSettings
from gritner.steps import Batch, Step


def repair_step(settings: RepairSettings, model: ModelSource | None, threads: int) -> Step:
    """Text in a language that has no lexicon stays as it is."""

    def step_of(repairer: Repairer) -> RepairStep:
        return RepairStep(repairer.read, threads, repairer.read_all)

    if fixed_language(settings, model):
        return step_of(open_repairer(settings, model))
    keep = kept_words(settings.keep)

    @cache
    def step_for(language: str) -> RepairStep | None:
        if language != "en" and language not in offered_languages():
            return None
        return step_of(open_repairer(replace(settings, language=language, keep=keep)))

    def by_language(batch: Batch) -> None:
        for language, stretches in groupby(batch.stretches, lambda stretch: stretch.language):
            if step := step_for(language):
                step(Batch(list(stretches), []))

    return by_language
