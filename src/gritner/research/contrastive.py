"""Training a sentence encoder to place a noisy sentence beside its clean one."""

import hashlib
import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gritner.errors import GritnerError, check_choice, option, require
from gritner.knowledge.base import DENSE, DenseIndex, KnowledgeBase
from gritner.knowledge.store import SentenceStore
from gritner.noise.pairs import NOISERS, Noiser
from gritner.progress import counter
from gritner.research.settings import DenseSettings
from gritner.retrieval.encoders import Encoder, TransformerEncoder, load_encoder
from gritner.retrieval.ngram_encoder import NgramEncoder
from gritner.storage import MANIFEST

TEMPERATURE = 0.3
RANKS = (1, 4, 16, 64)
CHECKPOINTS = 4
MAX_EPOCHS = 5
DEV_SHARE, DEV_QUERIES = 0.1, 1000


def check_dense(settings: DenseSettings) -> None:
    check_choice("noise", settings.noise, list(NOISERS))
    require("torch", "dense"), require("faiss", "dense")


def write_dense(settings: DenseSettings, kb: KnowledgeBase) -> DenseIndex:
    from gritner.retrieval.dense import write_vectors

    start, noise, pairs, seed = settings.encoder, settings.noise, settings.pairs, settings.seed
    rng, store = random.Random(seed), SentenceStore(kb)
    encoder: Encoder
    if start is None:
        encoder = NgramEncoder.untrained(store.sample(20_000, rng), seed)
    elif (Path(start) / MANIFEST).exists():
        if not KnowledgeBase(start).manifest.dense:
            raise GritnerError(f"{start} has no encoder, since it was built without {option('dense', True)}.")
        encoder, pairs = load_encoder(Path(start) / DENSE), pairs or 0
    else:
        encoder = TransformerEncoder(start)
    encoder.batch_size = settings.batch_size or encoder.batch_size
    encoder.learning_rate = settings.learning_rate or encoder.learning_rate
    pairs = encoder.default_pairs if pairs is None else pairs
    sentences = list(dict.fromkeys(store.sample(math.ceil(pairs / (1 - DEV_SHARE)), rng)))
    recall = None
    if len(sentences) * DEV_SHARE >= 2:
        recall = train_encoder(encoder, sentences, NOISERS[noise](sentences, rng, kb.language), pairs, rng)
    (kb.path / DENSE).mkdir()
    encoder.save(kb.path / DENSE)
    fingerprint = hashlib.sha256(encoder.embed([store[0].text]).tobytes()).hexdigest()
    return DenseIndex(write_vectors(kb, encoder, seed), noise, recall, fingerprint)


def info_nce(noisy: Any, clean: Any) -> Any:
    """Each noisy vector is to pick out its own clean one from the batch."""
    import torch
    from torch.nn.functional import cross_entropy, normalize

    return cross_entropy(normalize(noisy) @ normalize(clean).T / TEMPERATURE, torch.arange(len(noisy)))


def recalls(encoder: Encoder, queries: Sequence[str], sentences: Sequence[str]) -> list[float]:
    """At each of RANKS. Query i is a noisy copy of sentence i."""
    likeness = encoder.embed(queries) @ encoder.embed(sentences).T
    ranks = (likeness >= likeness.diagonal()[:, None]).sum(axis=1)
    return [round(float(np.mean(ranks <= rank)), 4) for rank in RANKS]


def train_encoder(
    encoder: Encoder, sentences: list[str], noisy: Noiser, pairs: int, rng: random.Random
) -> list[float]:
    """Leave the encoder at its checkpoint with the best recalls on held-out sentences, and return those."""
    import torch

    held_out = int(len(sentences) * DEV_SHARE)
    dev, training = sentences[:held_out], sentences[held_out:]
    queries = [noisy(sentence) for sentence in dev[:DEV_QUERIES]]
    size = min(encoder.batch_size, len(training))
    steps = math.ceil(min(pairs, MAX_EPOCHS * len(training)) / size)
    parameters = encoder.parameters()
    optimizer = torch.optim.Adam(parameters, encoder.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 10, 1 - step / steps)
    )
    best, best_values = recalls(encoder, queries, dev), [one.detach().clone() for one in parameters]
    waiting: list[str] = []
    with counter("Training the encoder", "pairs", steps * size) as advance:
        for step in range(1, steps + 1):
            if len(waiting) < size:
                waiting = rng.sample(training, len(training))
            batch = [waiting.pop() for _ in range(size)]
            vectors = encoder.forward([*map(noisy, batch), *batch])
            info_nce(vectors[:size], vectors[size:]).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            advance(size)
            is_due = step == steps or step % math.ceil(steps / CHECKPOINTS) == 0
            if is_due and sum(found := recalls(encoder, queries, dev)) >= sum(best):
                best, best_values = found, [one.detach().clone() for one in parameters]
    for parameter, value in zip(parameters, best_values, strict=True):
        parameter.data.copy_(value)
    return best
