"""The list of sentences that will teach most. It learns from each one that is confirmed, and grows."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from gritner.document import Document, Span, spans_from_tags
from gritner.errors import GritnerError
from gritner.formats.notes import Notes
from gritner.formats.spans import outermost, tag_tokens
from gritner.labels.choosing import chosen
from gritner.labels.decided import confirmed_in
from gritner.labels.learner import Learner, Opinions
from gritner.labels.pairing import Checked
from gritner.metrics.mistakes import disagreements
from gritner.model.calibration import softmax
from gritner.reviewing.queues import Passage, Queue, Suggestion
from gritner.reviewing.register import Register, Text
from gritner.storage import StrPath
from gritner.training.corpus import Sentence, sentences_in

AHEAD = 10  # Sentences that wait in the list. More would be picked by an older learner.

Current = Callable[[], AbstractContextManager[Register]]


class Coach:
    def __init__(self, learner: Learner, documents: list[Document]) -> None:
        self.queue = Queue("Useful", [])
        self._learner = learner
        self._numbers = {id(document): number for number, document in enumerate(documents)}
        self._by_document: dict[int, list[int]] = {}
        for place, sentence in enumerate(learner.sentences):
            self._by_document.setdefault(self._number(sentence), []).append(place)
        self._listed: list[int] = []  # The place of each row's sentence.
        self._shown: set[int] = set()
        self._learnt: dict[int, Checked] | None = None
        self._is_wanted, self._is_stopped = threading.Event(), False

    @classmethod
    def of(cls, documents: list[Document], encoder: StrPath | None, language: str | None) -> "Coach":
        if not (sentences := sentences_in(documents, Notes())):
            raise GritnerError("There is no sentence to pick.")
        return cls(Learner.of(sentences, (), encoder, language, 0), documents)

    def note_shown(self, row: int) -> None:
        """Its suggestions then stay, so that a key takes the one that was on the screen."""
        self._shown.add(row)

    def wake(self) -> None:
        self._is_wanted.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def follow(self, current: Current) -> None:
        """Until stopped. Decisions that come while it learns are taken together."""
        while self._is_wanted.wait() and not self._is_stopped:
            self._is_wanted.clear()
            self.update(current)

    def update(self, current: Current) -> None:
        """The register is held only to read it and to change the list."""
        sentences, rows = self._learner.sentences, self.queue.passages
        with current() as register:
            checked = self._checked(register)
        if checked == self._learnt:
            return
        opinions = self._learner.opinions({sentences[place]: one for place, one in checked.items()})
        taken = {place: row.picked_by for place, row in zip(self._listed, rows, strict=True)}
        waiting = taken.keys() - checked.keys()
        taken |= {place: one.picked_by for place, one in checked.items()}
        picks = chosen(sentences, opinions, max(AHEAD - len(waiting), 0), taken, 0, waiting)
        with current() as register:
            self._listed += picks
            rows += [
                Passage.of(self._number(sentences[at]), sentences[at].tokens, by) for at, by in picks.items()
            ]
            for row, place in enumerate(self._listed):
                if opinions and row not in self._shown and place not in checked:
                    text = register.documents[rows[row].document]
                    rows[row] = rows[row]._replace(suggestions=_suggestions(text, opinions, place))
        self._learnt = checked

    def _number(self, sentence: Sentence) -> int:
        return self._numbers[id(sentence.document)]

    def _checked(self, register: Register) -> dict[int, Checked]:
        checked = {}
        for number, places in self._by_document.items():
            if (text := register.documents[number]).rulings.passages:
                own = [self._learner.sentences[place] for place in places]
                for at, picked_by in confirmed_in(own, text.rulings):
                    checked[places[at]] = Checked(places[at], _tags(text, own[at]), picked_by)
        return checked


def _tags(text: Text, sentence: Sentence) -> list[str]:
    """As the decisions leave them."""
    mentions = text.overlapping(sentence.tokens[0].start, sentence.tokens[-1].end)
    entities = [sentence.document.entity(one.start, one.end, one.type) for one in mentions if one.is_live]
    [(_, tags)] = tag_tokens([sentence.tokens], outermost(entities, Notes()), Notes())
    return tags


def _suggestions(text: Text, opinions: Opinions, place: int) -> list[Suggestion]:
    """The score is the chance that the present label is wrong, at the most doubtful word."""
    sentence, tag_set = opinions.tokens.sentences[place], opinions.tokens.tag_set
    tags, chances = _tags(text, sentence), softmax(opinions.scores[opinions.tokens.rows([place])])
    doubts = 1 - chances[range(len(tags)), tag_set.numbers(tags)]

    def offsets(start: int, end: int) -> tuple[int, int]:
        return sentence.tokens[start].start, sentence.tokens[end - 1].end

    return [
        Suggestion(
            *offsets(one.start, one.end),
            [Span(*offsets(start, end), label) for start, end, label in one.right],
            one.kind,
            round(float(doubts[one.start : one.end].max()), 4),
        )
        for one in disagreements(opinions.spans(place), spans_from_tags(tags))
    ]
