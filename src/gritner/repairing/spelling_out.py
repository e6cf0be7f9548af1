"""From chosen candidates to words. A tagger reads every best guess; people are shown only the sure ones."""

from collections.abc import Iterator

import numpy as np
import regex

from gritner.document import Repair
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.error_model import LOST_SPACE, SHOUT
from gritner.repairing.estimation import Estimate
from gritner.repairing.proposals import space_before, words_of
from gritner.repairing.shortlist import CASELESS, FIXED
from gritner.repairing.slots import Layout, plain_letters
from gritner.segment import TITLE
from gritner.words import Reading, Word

CASELESS_TEXT = 0.8  # In a text with fewer caseless sentences than this, they are headlines or a style.
_SPECK = regex.compile(r"(?![\x00-\x7f])[\p{So}\p{Sm}\p{Sk}§¶«»]")  # A model may take one for a name.
_CAMEL_CASE = regex.compile(r"\p{L}\p{Ll}*(?:\p{Lu}\p{Ll}*)+")


def spell_out(
    text: str,
    lexicon: Lexicon,
    layout: Layout,
    estimate: Estimate,
    chosen: np.ndarray,
    chances: np.ndarray,
    is_shown: np.ndarray,
    capitals: np.ndarray,
) -> Reading:
    """`chosen` holds proposals that cover the text, and the later arrays an entry for each."""
    row, rank = np.nonzero(chosen["edges"] >= 0)
    edges = chosen["edges"][row, rank]
    path = layout.slots[estimate.lattice.slot[edges]]
    candidates = estimate.candidates[estimate.lattice.candidate[edges]]
    is_named = (candidates["form"] != LOWER) & (candidates["word"] > UNKNOWN)
    has_names = (is_named & (lexicon.tables.forms[candidates["word"], LOWER] < 0.2)).any()
    # With no name to show it, small letters throughout are a style, not a loss.
    case_is_lost = layout.caseless_share >= CASELESS_TEXT and (
        has_names or not text[path["start"][1] : path["end"][-2]].islower()
    )
    headlines = iter(_headlines(text, path, case_is_lost))
    rows = zip(
        path[["spelling", "start", "end", "glued", "edit"]].tolist(),
        layout.modes[path["spelling"]].tolist(),
        words_of(text, lexicon, layout, estimate, edges),
        chances[row].round(4).tolist(),
        is_shown[row].tolist(),
        (capitals[row] * (rank == 0)).tolist(),
        _traits(lexicon, candidates, estimate.posterior[edges]),
        strict=True,
    )
    reading = Reading([])
    words: list[Word]
    for (spelling, start, end, glued, edit), mode, word, chance, shows, capital, traits in rows:
        if not spelling:
            reading.sentences.append(words := [])
            is_headline = next(headlines, False)
            continue
        shown = written = text[start:end]
        if mode != FIXED:
            if (
                not lexicon.knows_case
                and written.istitle()
                and (len(written) > 4 or word[0] == written[0].lower())
            ):
                word = word[0].upper() + word[1:]
            if word != written and shows:
                keeps_case = mode == CASELESS and (written.islower() or written.isupper() or edit != SHOUT)
                shown = _shown(written, word, keeps_case, case_is_lost)
            word = _with_likelier_case(word, capital)
            is_in_capitals = edit != SHOUT and not case_is_lost and not written.islower()
            if mode == CASELESS and (is_headline or is_in_capitals):
                word = word.upper()  # Models know headlines.
            elif mode != CASELESS and word.isupper() and words and TITLE.fullmatch(words[-1].text):
                word = word.title() if len(word) > 3 else word  # They know Mr. Gray better than Mr. GRAY.
        elif _SPECK.fullmatch(written):
            word = ","
        if edit == LOST_SPACE and shows:
            shown = space_before(words[-1].text, word) + shown
        if shown != written:
            reading.repairs.append(Repair(start, end, shown, chance))
        if glued:
            words[-1] = words[-1]._replace(end=end, text=words[-1].text + word)
        else:
            words.append(Word(start, end, word, traits))
    reading.sentences.pop()
    return reading


def _with_likelier_case(word: str, capital: float) -> str:
    """A tagger goes by the capital above all, and that can be told even where the word cannot."""
    if capital > 0 and word[0].islower():
        return word[0].upper() + word[1:]
    return word.lower() if capital < 0 and word[0].isupper() else word


def _headlines(text: str, path: np.ndarray, case_is_lost: bool) -> list[bool]:
    """Which sentences are meant to be in capitals: those in a cased text, or a lone one with no full stop."""
    bounds = np.flatnonzero(path["spelling"] == 0)
    spans = zip(path["start"][bounds[:-1] + 1].tolist(), path["end"][bounds[1:] - 1].tolist(), strict=True)
    sentences = [text[start:end] for start, end in spans]
    if case_is_lost and (len(sentences) > 1 or sentences[0].endswith((".", "?", "!"))):
        return []
    return [sentence.isupper() for sentence in sentences]


def _traits(lexicon: Lexicon, candidates: np.ndarray, posterior: np.ndarray) -> Iterator[tuple[int, ...]]:
    """Trained models depend on these bands, so changing them takes a new model format."""
    word = candidates["word"]
    is_known = word > UNKNOWN
    certainty = np.digitize(posterior, [0.3, 0.6, 0.9, 0.99])
    frequency = is_known * (1 + np.digitize(lexicon.tables.log_prior[word], [-17, -15, -13, -11, -9]))
    usual_case = is_known * (1 + np.digitize(lexicon.tables.forms[word, LOWER], [0.02, 0.2, 0.6, 0.95]))
    return zip(certainty.tolist(), frequency.tolist(), usual_case.tolist(), strict=True)


def _shown(written: str, word: str, is_caseless: bool, case_is_lost: bool) -> str:
    """The repaired word, in the writer's own typography and letter case where those are not the damage."""
    if not case_is_lost:
        if word.lower() == plain_letters(written).lower():
            is_regular = is_caseless or written.islower() or written.isupper() or written.istitle()
            is_regular |= (
                not word.islower() and not written[:2].isupper() and bool(_CAMEL_CASE.fullmatch(written))
            )
            word = plain_letters(written) if is_regular else word
        elif is_caseless:
            word = word.lower() if written.islower() else word.upper()
        elif written.islower() and word.istitle() and word[0].lower() == written[0]:
            word = word.lower()
        elif written.istitle() and word[0] == written[0].lower():
            word = written[0] + word[1:]
    return written if word == plain_letters(written) and "ſ" not in written else word
