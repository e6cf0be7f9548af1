"""Targets from a model's own tags, for text that has no labels."""

import numpy as np

from gritner.document import overlapping
from gritner.formats.base import Notes
from gritner.formats.spans import tag_tokens
from gritner.tagger import Tagger
from gritner.training.corpus import Sentence, TagSet, as_documents

SURE = 0.5  # Below this confidence, an entity's words teach nothing.


def taught_evidence(teacher: Tagger, sentences: list[Sentence], tag_set: TagSet) -> np.ndarray:
    """[tokens, tags], as `Crf.log_likelihood` takes it."""
    rows = []
    for document in teacher.pipe(as_documents(sentences)):
        unsure = [entity for entity in document.entities if (entity.confidence or 0) < SURE]
        for tokens, tags in tag_tokens(document.sentences or (), document.entities, Notes()):
            evidence = tag_set.one_hot(tags)
            for entity in unsure[overlapping(unsure, tokens[0].start, tokens[-1].end)]:
                evidence[overlapping(tokens, entity.start, entity.end)] += 1
            rows.append(evidence / evidence.max(axis=1, keepdims=True))
    return np.concatenate(rows)
