"""A Hugging Face token classifier that scores passages of any length."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from gritner.document import spans_from_tags, split_tag
from gritner.model import onnx_engine
from gritner.model.decoding import Decoder
from gritner.model.source import ModelSource
from gritner.model.subwords import Subwords
from gritner.model.torch_engine import TorchEngine, has_gpu
from gritner.model.windows import PAD_TO, Batch, Window, batch_windows, cut_windows

WINDOW_SUBTOKENS = 192

_SAMPLE = [
    sentence.split()
    for sentence in (
        "On Monday , Marie Curie left Warsaw for Paris , where the French Academy had invited her .",
        "Shares of Siemens and General Motors fell after the United Nations met in Geneva , Switzerland .",
        "a frend of Nelson Mandela tok 12 tablets of aspirin on the way to Cape Twon",
    )
]


class Classifier:
    def __init__(self, source: ModelSource, threads: int) -> None:
        self.source = source
        self._subwords = Subwords(source)
        self._window = min(WINDOW_SUBTOKENS, source.max_subtokens // PAD_TO * PAD_TO)
        self._engine: TorchEngine | onnx_engine.OnnxEngine
        if (gpu := has_gpu()) or not onnx_engine.can_run(source):
            self._engine = TorchEngine(source, gpu)
        else:
            self._engine = onnx_engine.OnnxEngine(source, threads, self._batches(_SAMPLE, 1))
        self.decoder = Decoder(source.tags, self._opens_with_inside())

    def scores(self, passages: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each passage, [words, tags] in log space. The words of one passage see each other."""
        bounds = [0, *accumulate(map(len, passages))]
        scores = np.empty((bounds[-1], len(self.source.tags)), np.float32)
        batches = self._batches(passages, self._engine.batch_subtokens)
        for batch, batch_scores in zip(batches, self._engine.run(batches), strict=True):
            scores[batch.rows] = batch_scores
        return [scores[start:end] for start, end in pairwise(bounds)]

    def _batches(self, passages: Sequence[Sequence[str]], batch_subtokens: int) -> list[Batch]:
        subtokens = self._subwords.of(chain.from_iterable(passages))
        windows: list[Window] = []
        first_word = 0
        for words in passages:
            windows += cut_windows(words, subtokens, self._subwords, self._window, first_word)
            first_word += len(words)
        return list(batch_windows(windows, batch_subtokens))

    def _opens_with_inside(self) -> bool:
        """A model trained on IOB1 lists B tags that it hardly uses, and only its output shows that."""
        tags = [self.source.tags[index] for index in self.scores(_SAMPLE[:1])[0].argmax(axis=1)]
        openers = [split_tag(tags[span.start])[0] for span in spans_from_tags(tags)]
        return openers.count("I") > len(openers) / 2
