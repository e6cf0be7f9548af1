"""`nlp.add_pipe("gritner")`. spaCy imports this for every pipeline, so it loads nothing until it is used."""

from dataclasses import replace
from inspect import Signature, signature
from typing import Any, get_args

from spacy.language import Language

from gritner.api.tagging import make_tagger
from gritner.options import keywords_of
from gritner.research.settings import ContextSettings
from gritner.settings import TagSettings


def make_component(nlp: Language, name: str, **options: Any) -> Any:
    from gritner.serving.spacy_component import Component

    tagging = TagSettings(**options)
    language = tagging.language or (None if nlp.lang == "xx" else nlp.lang)
    return Component(make_tagger(replace(tagging, language=language), ContextSettings()))


# spaCy checks a config against the signature, and does not look inside Annotated.
_KEYWORDS = [one.replace(annotation=get_args(one.annotation)[0]) for one in keywords_of(TagSettings).values()]
*_OWN, _ = signature(make_component).parameters.values()
make_component.__signature__ = Signature([*_OWN, *_KEYWORDS])  # type: ignore[attr-defined]
Language.factory(
    "gritner",
    default_config={one.name: one.default for one in _KEYWORDS},
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    func=make_component,
)
