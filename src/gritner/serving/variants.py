"""A server's tagger under the options of each request."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from gritner.errors import check_choice
from gritner.knowledge.builtin import offered_languages
from gritner.model.source import find_tagger
from gritner.pipeline import model_tagger
from gritner.recognition.step import ResolutionStep
from gritner.settings import TagSettings
from gritner.tagger import Tagger

REQUEST_OPTIONS = ("language", "repair", "scope", "dates", "min_confidence")  # None of them names a file.
KEPT_TAGGERS = 8


class Variants:
    def __init__(self, usual: Tagger, settings: TagSettings) -> None:
        self.usual, self._settings, self._made = usual, settings, lru_cache(KEPT_TAGGERS)(self._make)

    def _make(self, *options: tuple[str, Any]) -> Tagger:
        """With the model that is already in memory."""
        settings, model = replace(self._settings, **dict(options)), self.usual.model
        return model_tagger(find_tagger(settings), settings, (lambda *_: model) if model else None)

    def of(self, options: dict[str, Any]) -> Tagger:
        changed = {name: value for name, value in options.items() if value != getattr(self._settings, name)}
        if "language" in changed:
            check_choice("language", changed["language"], sorted({"en", *offered_languages()}))
        least = replace(self._settings, **changed).min_confidence  # This checks the values.
        is_own_threshold = changed.pop("min_confidence", None) is not None
        tagger = self._made(*sorted(changed.items())) if changed else self.usual
        if is_own_threshold:  # It may take any value, so no tagger is kept for it.
            return replace(tagger, steps=[*tagger.steps[:-1], ResolutionStep(least)])
        return tagger
