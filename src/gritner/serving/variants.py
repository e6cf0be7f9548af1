"""A server's tagger under the options of each request."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from gritner.errors import check_choice
from gritner.knowledge.builtin import offered_languages
from gritner.recognition.step import ResolutionStep
from gritner.settings import TagSettings
from gritner.tagger import Tagger

REQUEST_OPTIONS = ("language", "repair", "scope", "dates", "min_confidence")  # None of them names a file.
KEPT_TAGGERS = 8


class Variants:
    """They share one model for as long as the first of them lives: see `ModelRecogniser.shared`."""

    def __init__(self, make_tagger: Callable[[TagSettings], Tagger], settings: TagSettings) -> None:
        self._settings, self.usual = settings, make_tagger(settings)
        self._made = lru_cache(KEPT_TAGGERS)(lambda *options: make_tagger(replace(settings, **dict(options))))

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
