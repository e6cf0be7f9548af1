"""Named-entity recognition for text with typos and OCR errors."""

from gritner import telemetry
from gritner.api.files import convert, read, write
from gritner.api.knowledge import index, open_retriever, search
from gritner.api.labels import audit, label, merge, noise_matrix, sample
from gritner.api.linking import link
from gritner.api.noise import corrupt, describe
from gritner.api.research import probe
from gritner.api.reviewing import review
from gritner.api.scoring import compare, score
from gritner.api.serving import serve, tag_dataset, tag_shards
from gritner.api.tagging import load, repair, tag
from gritner.api.training import harden, train
from gritner.document import Document, Entity
from gritner.errors import GritnerError

__all__ = [
    "Document", "Entity", "GritnerError", "audit", "compare", "convert", "corrupt", "describe", "harden",
    "index", "label", "link", "load", "merge", "noise_matrix", "open_retriever", "probe", "read", "repair",
    "review", "sample", "score", "search", "serve", "tag", "tag_dataset", "tag_shards", "train", "write",
]  # fmt: skip

telemetry.turn_off()
