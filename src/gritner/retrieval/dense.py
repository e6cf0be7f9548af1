"""Nearest neighbours among sentence vectors, with FAISS."""

import math
import random
from typing import Any

import faiss
import numpy as np

from gritner.errors import GritnerError, InputError
from gritner.knowledge.base import DENSE, KnowledgeBase
from gritner.knowledge.store import SentenceBatches, SentenceStore
from gritner.parallel import ordered_map, usable_cores
from gritner.retrieval.base import Hit, Retriever
from gritner.retrieval.encoders import Encoder, load_encoder

INDEX = "index.faiss"
EXACT_SENTENCES = 200_000  # Up to here, comparing a query with every vector is fast enough.
PCA_DIMENSIONS = 256
PROBES = 64
_POINTS_A_CLUSTER = 40  # FAISS asks for at least 39.


def index_description(sentences: int, dimensions: int) -> str:
    """For `faiss.index_factory`."""
    if sentences <= EXACT_SENTENCES:
        return "Flat"
    clusters = 2 ** round(math.log2(math.sqrt(sentences)))
    return f"PCA{min(PCA_DIMENSIONS, dimensions)},L2norm,IVF{clusters}_HNSW32,SQ8"


def write_vectors(kb: KnowledgeBase, encoder: Encoder, seed: int) -> str:
    """Embed and index every sentence, and return the index's description."""
    sentences = SentenceStore(kb)
    dimensions = encoder.embed([sentences[0].text]).shape[1]
    description = index_description(len(sentences), dimensions)
    index = faiss.index_factory(
        dimensions, description
    )  # On unit vectors, distance ranks as the cosine does.
    if not index.is_trained:
        wanted = _POINTS_A_CLUSTER * faiss.extract_index_ivf(index).nlist
        index.train(encoder.embed(sentences.sample(wanted, random.Random(seed))))
    for vectors in ordered_map(encoder.embed, SentenceBatches(kb, "Embedding"), usable_cores()):
        vectors[~vectors.any(axis=1), 0] = 1  # A sentence with no letters would lie close to every query.
        index.add(vectors)
    try:
        faiss.write_index(index, str(kb.path / DENSE / INDEX))
    except RuntimeError as error:  # Its only kind, for a full disk too.
        raise GritnerError(f"The dense index could not be written ({error}). Is the disk full?") from error
    return description


class DenseRetriever(Retriever):
    def __init__(self, kb: KnowledgeBase) -> None:
        self.key = ("dense", kb.manifest.fingerprint, kb.manifest.dense)
        self._sentences = SentenceStore(kb)
        try:
            self._encoder = load_encoder(kb.path / DENSE)
            self._index: Any = faiss.read_index(str(kb.path / DENSE / INDEX), faiss.IO_FLAG_MMAP_IFC)
        except (RuntimeError, ValueError, EOFError) as error:
            raise InputError(kb.path, "its dense index is damaged; copy or build it again") from error
        if clustered := faiss.try_extract_index_ivf(self._index):
            clustered.nprobe = PROBES
            faiss.ParameterSpace().set_index_parameter(clustered, "quantizer_efSearch", 2 * PROBES)

    def _search(self, queries: list[str], k: int) -> list[list[Hit]]:
        vectors = self._encoder.embed(queries)
        distances, numbers = self._index.search(vectors, k)
        numbers[~np.any(vectors, axis=1)] = -1  # A query with no letters is like nothing.
        return [
            [
                Hit.of(self._sentences[number], 1 - far / 2)
                for number, far in zip(*row, strict=True)
                if number >= 0
            ]
            for row in zip(numbers.tolist(), distances.tolist(), strict=True)
        ]
