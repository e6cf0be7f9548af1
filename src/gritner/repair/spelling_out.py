"""From chosen candidates to words. A tagger reads every best guess; people are shown only the sure ones."""

import numpy as np

from gritner.document import Repair
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repair.reading import Reading, Word
from gritner.repair.shortlist import CASELESS, FIXED
from gritner.repair.slots import Layout, plain_letters

CASELESS_TEXT = 0.8  # In a text with fewer caseless sentences than this, they are headlines or a style.
SURE, SURE_OF_NAME = 0.5, 0.5


def spell_out(
    text: str, lexicon: Lexicon, layout: Layout, path: np.ndarray, chosen: np.ndarray, chances: np.ndarray
) -> Reading:
    """`path` holds slots, `chosen` a candidate for each, and `chances` that candidate's probability."""
    is_named = chosen["form"] != LOWER
    has_names = (
        is_named & (chosen["word"] > UNKNOWN) & (lexicon.tables.forms[chosen["word"], LOWER] < 0.2)
    ).any()
    # With no name to show it, small letters throughout are a style, not a loss.
    case_is_lost = layout.caseless_share >= CASELESS_TEXT and (
        has_names or not text[path["start"][1] : path["end"][-2]].islower()
    )
    is_sure = ~chosen["is_guess"] & (chances >= np.where(is_named, SURE_OF_NAME, SURE))
    rows = zip(
        path[["spelling", "start", "end", "glued", "edit"]].tolist(),
        layout.modes[path["spelling"]].tolist(),
        lexicon.alphabet.decode(chosen["meant"]),
        (chosen["edits"][:, 0] != 0).tolist(),
        is_sure.tolist(),
        strict=True,
    )
    reading = Reading([])
    for (spelling, start, end, glued, lost_space), mode, meant, is_edited, sure in rows:
        if not spelling:
            reading.sentences.append(words := [])
            continue
        word = shown = written = text[start:end]
        if mode != FIXED:
            seen = layout.spellings[spelling]
            word = meant if is_edited else _recased(seen, meant) if mode == CASELESS else seen
            if word != written and (not is_edited or (sure and not _is_number(seen))):
                shown = _shown(written, word, mode == CASELESS, case_is_lost)
            if mode == CASELESS and not case_is_lost and not written.islower():
                word = word.upper()  # Models know headlines.
        if lost_space and (written[0].isalpha() or written[0] == "("):
            shown = f" {shown}"
        if shown != written:
            reading.repairs.append(Repair(start, end, shown))
        if glued:
            words[-1] = Word(words[-1].start, end, words[-1].text + word)
        else:
            words.append(Word(start, end, word))
    reading.sentences.pop()
    return reading


def _is_number(spelling: str) -> bool:
    return 2 * sum(map(str.isdigit, spelling)) > len(spelling)


def _recased(seen: str, meant: str) -> str:
    """`seen` with the capitals of `meant`, which may lack characters that the alphabet does not have."""
    if meant.islower():
        return seen
    return "".join(
        letter.upper() if model.isupper() else letter for letter, model in zip(seen, meant, strict=True)
    )


def _shown(written: str, word: str, is_caseless: bool, case_is_lost: bool) -> str:
    """The repaired word, in the writer's own typography and letter case where those are not the damage."""
    if not case_is_lost:
        if word.lower() == plain_letters(written).lower():
            is_regular = is_caseless or written.islower() or written.isupper() or written.istitle()
            word = plain_letters(written) if is_regular else word
        elif is_caseless:
            word = word.lower() if written.islower() else word.upper()
    return written if word == plain_letters(written) and "ſ" not in written else word
