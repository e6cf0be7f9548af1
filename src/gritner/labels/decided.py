"""Training data with what a person decided in `review`."""

from dataclasses import replace

from gritner.decisions import Decisions
from gritner.decisions.applying import ruled_by
from gritner.decisions.rulings import DocumentRulings
from gritner.document import Document, Token, overlapping
from gritner.formats.notes import Notes
from gritner.formats.options import LabelledInputs, ReadOptions
from gritner.formats.reading import documents_in
from gritner.formats.spans import outermost, tag_tokens
from gritner.labels.pairing import RANDOM, SUSPECT, USEFUL, as_task
from gritner.storage import StrPath
from gritner.training.corpus import Sentence, read_checked, read_sentences, sentences_in
from gritner.training.run import Data


def decided_data(
    train: LabelledInputs,
    dev: LabelledInputs | None,
    clean: LabelledInputs | None,
    reading: ReadOptions,
    path: StrPath,
    is_noisy: bool,
) -> Data:
    """The labels as corrected. If the rest are not trusted, confirmed sentences are the checked ones."""
    decisions, notes = Decisions.read(path), Notes()
    sentences: list[Sentence] = []
    confirmed: list[Document] = []
    for document, rulings in decisions.on(documents_in(train, reading)):
        own = sentences_in([ruled_by(document, rulings)[0]], notes)
        for at, picked_by in confirmed_in(own, rulings) if is_noisy else ():
            confirmed.append(as_task(own[at], len(sentences) + at, picked_by, None))
            # How the given labels differ from the checked ones is what there is to learn about the others.
            [(_, given)] = tag_tokens([own[at].tokens], outermost(document.entities, Notes()), Notes())
            own[at] = replace(own[at], tags=given)
        sentences += own
    notes.report("The labels")
    checked = sentences_in(confirmed, Notes()) + ([] if clean is None else read_checked(clean, reading))
    held = None if dev is None else read_sentences(decisions.corrected(documents_in(dev, reading)), reading)
    return Data(sentences, held, checked or None)


def confirmed_in(sentences: list[Sentence], rulings: DocumentRulings) -> list[tuple[int, str]]:
    """Only a sentence that `sample` drew counts as random. A person's own pick is as biased as `audit`'s."""
    edges = [Token(one.tokens[0].start, one.tokens[-1].end) for one in sentences]
    picks: dict[int, str] = {}
    for (start, end), decisions in rulings.passages.items():
        for at in range(len(edges))[overlapping(edges, start, end)]:
            if start <= edges[at].start and edges[at].end <= end:
                pickers = {picks.get(at), *(one.picked_by for one in decisions)}
                picks[at] = next((one for one in (RANDOM, USEFUL) if one in pickers), SUSPECT)
    return sorted(picks.items())
