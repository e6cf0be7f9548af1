"""Putting the proposals that the chooser is unsure of to a language model."""

from typing import NamedTuple

import numpy as np

from gritner.repairing.proposals import KEEP, RECASE, Proposals, compatible

UNSURE = (0.06, 0.97)  # Outside these chances the model seldom changes a decision, and is not worth its time.


class Question(NamedTuple):
    places: list[list[str]]  # The text word by word. A doubtful place has options, first the one written.
    asked: np.ndarray  # The proposals that it is about.
    option: np.ndarray  # [asked]: each one's number among the options of all the doubtful places.
    place: np.ndarray  # [options]: each one's number among the doubtful places.


def question_about(text: str, span: tuple[int, int], proposals: Proposals, chances: np.ndarray) -> Question:
    """The words around a doubtful place are shown as they will most likely be repaired."""
    rows = proposals.rows
    is_change = rows["kind"] != KEEP
    likeliest = compatible(rows, chances, is_change & (chances > UNSURE[0]))
    is_sure = chances[likeliest] >= UNSURE[1]
    settled = _covered(rows[likeliest[is_sure]], len(proposals.unchanged))
    is_open = (settled[rows["stop"]] == settled[rows["first"]]) & (rows["kind"] != RECASE)
    doubts = np.flatnonzero(is_open & is_change & (chances > UNSURE[0]))
    doubtful = _covered(rows[doubts], len(proposals.unchanged))
    keeps = np.flatnonzero(~is_change & (doubtful[rows["stop"]] > doubtful[rows["first"]]))
    mentioned = np.concatenate([likeliest[is_sure], doubts, keeps])

    places: list[list[str]] = []
    asked: list[int] = []
    option: list[int] = []
    place: list[int] = []
    done = span[0]
    for start, end, members in _regions(text, span, rows, mentioned[np.argsort(rows["start"][mentioned])]):
        places += [[word] for word in text[done:start].split()]
        fixed = [one for one in members if chances[one] >= UNSURE[1] and is_change[one]]
        options = {_applied(text, start, end, proposals, fixed): 0}
        numbers = {
            one: options.setdefault(_applied(text, start, end, proposals, [*fixed, one]), len(options))
            for one in members
            if one not in fixed
        }
        if len(options) > 1:
            asked += numbers
            option += [len(place) + number for number in numbers.values()]
            place += [place[-1] + 1 if place else 0] * len(options)
        places.append(list(options))
        done = end
    places += [[word] for word in text[done : span[1]].split()]
    return Question(places, *(np.array(values, int) for values in (asked, option, place)))


def _covered(rows: np.ndarray, words: int) -> np.ndarray:
    """For each word, how many of those before it one of these rows covers."""
    steps = np.bincount(rows["first"], minlength=words + 1) - np.bincount(rows["stop"], minlength=words + 1)
    return np.concatenate([[0], np.cumsum(np.cumsum(steps) > 0)])


def _regions(
    text: str, span: tuple[int, int], rows: np.ndarray, mentioned: np.ndarray
) -> list[tuple[int, int, list[int]]]:
    """Overlapping proposals, widened to the nearest spaces, since a model divides text there first."""
    regions: list[tuple[int, int, list[int]]] = []
    for one, (start, end) in zip(mentioned.tolist(), rows[["start", "end"]][mentioned].tolist(), strict=True):
        least, most = max(span[0], start - 20), min(span[1], end + 20)
        while start > least and not text[start - 1].isspace():
            start -= 1
        while end < most and not text[end].isspace():
            end += 1
        if regions and start < regions[-1][1] and len(regions[-1][2]) < 40:
            regions[-1] = (regions[-1][0], max(end, regions[-1][1]), [*regions[-1][2], one])
        else:
            regions.append((start, end, [one]))
    return regions


def _applied(text: str, start: int, end: int, proposals: Proposals, chosen: list[int]) -> str:
    pieces = []
    for one in sorted(chosen, key=lambda one: proposals.rows["start"][one]):
        (first, last), new = proposals.rows[["start", "end"]][one].tolist(), proposals.texts[one]
        written = text[first:last]
        pieces += [text[start:first], new.lower() if written.islower() else new]  # Case is not the question.
        start = last
    return "".join(pieces) + text[start:end]


def describe_answers(question: Question, scores: np.ndarray, log_odds: np.ndarray) -> dict[str, np.ndarray]:
    """For the proposals asked about, of which `log_odds` are the chooser's so far."""
    option, place = question.option, question.place[question.option]
    written = np.searchsorted(question.place, place)
    features = {"log_odds": log_odds, "options": np.bincount(question.place)[place]}
    columns = {name: scores[name] for name in scores.dtype.names or ()}
    # Without its frequency, a subtoken's probability says how well the context suits it.
    columns["fit"] = scores["first"] + scores["first_rarity"]
    columns["mean_fit"] = scores["mean"] + scores["rarity"] / scores["subtokens"]
    columns["whole"] = columns["fit"] - scores["rarity"]
    for name, column in columns.items():
        features |= {f"model_{name}": column[option], f"model_{name}_gain": column[option] - column[written]}
    for name in ("first", "fit", "whole"):
        order = np.lexsort((-columns[name], question.place))
        best, second = order[written], order[written + 1]
        features[f"model_{name}_lead"] = (
            columns[name][option] - columns[name][np.where(best == option, second, best)]
        )
    features["model_written"] = scores["first"][written]
    return features
