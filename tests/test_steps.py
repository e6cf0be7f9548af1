import gritner
from gritner import steps
from gritner.recognition.step import RecognitionStep, ResolutionStep
from gritner.tagger import Tagger
from gritner.words import ScoredSpan


class Fixed:
    def __init__(self, *spans):
        self.spans = [ScoredSpan(*span) for span in spans]

    def recognise(self, stretches):
        return [self.spans for stretch in stretches for _ in stretch.sentences]


def test_of_overlapping_spans_the_earlier_recognisers_stays():
    first, second = Fixed((2, 4, "A", 0.6), (0, 1, "A", 0.1)), Fixed((3, 5, "B", 0.9), (0, 2, "B", 0.9))
    tagger = Tagger([RecognitionStep(first), RecognitionStep(second), ResolutionStep(min_confidence=0.5)])
    assert [(one.text, one.label) for one in tagger("a b c d e").entities] == [("a b", "B"), ("c d", "A")]


def test_a_step_sees_each_document_once_and_only_when_it_is_whole(monkeypatch):
    monkeypatch.setattr(steps, "BATCH_WORDS", 5)
    seen, sizes = [], []

    def watch(batch):
        seen.extend(len(document.entities) for document in batch.documents)
        sizes.append(len(batch.stretches))

    tagger = Tagger([RecognitionStep(Fixed((0, 1, "A", 1.0))), ResolutionStep(), watch], "sentence")
    list(tagger.pipe(["One two. " * 9, "", gritner.Document("Three.")]))
    assert seen == [9, 0, 1]
    assert max(sizes) == 2
