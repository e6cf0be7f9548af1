"""spaCy's models, given a document's own tokens and sentences, with their types as ours."""

from collections.abc import Iterator
from dataclasses import replace

from gritner import Document

TYPES = {"PERSON": "PER", "ORG": "ORG", "PER": "PER", "MISC": "MISC"} | dict.fromkeys(
    ["GPE", "LOC", "FAC"], "LOC"
)
TYPES |= dict.fromkeys(["NORP", "LANGUAGE", "EVENT", "PRODUCT", "WORK_OF_ART", "LAW"], "MISC")


def spacy_tagged(nlp, documents: list[Document], batch_size: int | None = None) -> Iterator[Document]:
    from spacy.tokens import Doc

    tokens = [[token for own in one.sentences for token in own] for one in documents]
    texts = (
        Doc(
            nlp.vocab,
            one.token_texts(own),
            sent_starts=[not at for each in one.sentences for at in range(len(each))],
        )
        for one, own in zip(documents, tokens, strict=True)
    )
    for document, own, text in zip(documents, tokens, nlp.pipe(texts, batch_size=batch_size), strict=True):
        entities = []
        for name in text.ents:  # OntoNotes counts articles and possessives as part of a name.
            start, end = name.start + (name[0].text == "the"), name.end - (name[-1].text in ("'s", "’s", "'"))
            if name.label_ in TYPES and start < end:
                entities.append(document.entity(own[start].start, own[end - 1].end, TYPES[name.label_]))
        yield replace(document, entities=entities)
