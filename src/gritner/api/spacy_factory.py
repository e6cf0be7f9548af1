"""`nlp.add_pipe("gritner")`. spaCy imports this for every pipeline, so it loads nothing until it is used."""

from typing import Any

from spacy.language import Language

SETTINGS = {
    "model": None,
    "kb": None,
    "repair": None,
    "scope": "document",
    "min_confidence": 0.0,
    "threads": None,
}


@Language.factory("gritner", default_config=SETTINGS, assigns=["doc.ents", "token.ent_iob", "token.ent_type"])
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    kb: str | None,
    repair: bool | None,
    scope: str,
    min_confidence: float,
    threads: int | None,
) -> Any:
    from gritner.api.tagging import load
    from gritner.serving.spacy_component import Component

    language = None if nlp.lang == "xx" else nlp.lang
    return Component(
        load(
            model,
            kb=kb,
            repair=repair,
            scope=scope,
            language=language,
            min_confidence=min_confidence,
            threads=threads,
        )
    )
