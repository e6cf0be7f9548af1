"""A GLiNER model as a recogniser: it finds the types that are named at run time."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from gritner.document import Token, overlapping
from gritner.errors import GritnerError, InputError, option, require
from gritner.model.source import ModelSource
from gritner.model.torch_engine import has_gpu
from gritner.steps import Stretch
from gritner.words import ScoredSpan


class GlinerRecogniser:
    def __init__(self, source: ModelSource, threads: int, types: Iterable[str]) -> None:
        names = (" ".join(name.split()) for given in types for name in given.split(","))
        self._types = [name for name in dict.fromkeys(names) if name]
        if not self._types:
            raise GritnerError(f"{option('types')} names no type.")
        library = require("gliner", "gliner")
        require("torch", "gliner").set_num_threads(threads)
        try:
            self._model = library.GLiNER.from_pretrained(
                str(source.folder), map_location="cuda" if has_gpu() else "cpu"
            )
        except Exception as error:  # The library and those under it raise many kinds.
            raise InputError(source.name, f"the gliner library cannot open this model ({error})") from error
        self._lock = threading.Lock()  # Its tokenizer cannot serve two threads at once.

    def recognise(self, stretches: Sequence[Stretch]) -> list[list[ScoredSpan]]:
        sentences = [words for stretch in stretches for words in stretch.reading.texts]
        texts = [" ".join(words) for words in sentences]
        windows = [(at, window) for at, text in enumerate(texts) for window in self._windows(text)]
        windows.sort(key=lambda one: one[1].end - one[1].start)  # Like lengths need less padding.
        with self._lock:
            found = self._model.inference([texts[at][start:end] for at, (start, end) in windows], self._types)
        spans: list[list[ScoredSpan]] = [[] for _ in sentences]
        for (at, window), entities in zip(windows, found, strict=True):
            places = _places(sentences[at])
            for one in entities:
                words = overlapping(places, window.start + one["start"], window.start + one["end"])
                spans[at].append(
                    ScoredSpan(words.start, words.stop, "_".join(one["label"].split()), one["score"])
                )
        # Where two windows disagree, the first span stays. A name that a window cut short is the shorter.
        return [sorted(own, key=lambda one: (one.start - one.end, -one.confidence)) for own in spans]

    def _windows(self, text: str) -> Iterator[Token]:
        """The library drops the words past its limit. Windows overlap by the longest name that it finds."""
        words, config = list(self._model.data_processor.words_splitter(text)), self._model.config
        size = max(config.max_len // 2, 1)  # Subtokens and the types must fit the encoder too.
        shared = min(config.max_width, size // 2)
        for first in range(0, max(len(words) - shared, 1), size - shared) if words else ():
            yield Token(words[first][1], words[first : first + size][-1][2])


def _places(words: list[str]) -> list[Token]:
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return [Token(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
