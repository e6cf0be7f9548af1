"""From chosen candidates to words. A tagger reads every best guess; people are shown only the sure ones."""

from collections.abc import Iterator

import numpy as np
import regex

from gritner.document import Repair
from gritner.knowledge.lexicon import Lexicon
from gritner.knowledge.words import LOWER, UNKNOWN
from gritner.repairing.caution import Choices
from gritner.repairing.error_model import LOST_SPACE, SHOUT
from gritner.repairing.shortlist import CASELESS, FIXED
from gritner.repairing.slots import Layout, plain_letters
from gritner.words import Reading, Word

CASELESS_TEXT = 0.8  # In a text with fewer caseless sentences than this, they are headlines or a style.
_SPECK = regex.compile(r"(?![\x00-\x7f])[\p{So}\p{Sm}\p{Sk}§¶«»]")  # A model may take one for a name.
_CAMEL_CASE = regex.compile(r"\p{L}\p{Ll}*(?:\p{Lu}\p{Ll}*)+")


def spell_out(
    text: str, lexicon: Lexicon, layout: Layout, path: np.ndarray, choices: Choices, is_sure: np.ndarray
) -> Reading:
    """`path` holds slots, `choices` a candidate for each, and `is_sure` whether to show it."""
    chosen = choices.chosen
    is_named = chosen["form"] != LOWER
    has_names = (
        is_named & (chosen["word"] > UNKNOWN) & (lexicon.tables.forms[chosen["word"], LOWER] < 0.2)
    ).any()
    # With no name to show it, small letters throughout are a style, not a loss.
    case_is_lost = layout.caseless_share >= CASELESS_TEXT and (
        has_names or not text[path["start"][1] : path["end"][-2]].islower()
    )
    rows = zip(
        path[["spelling", "start", "end", "glued", "edit"]].tolist(),
        layout.modes[path["spelling"]].tolist(),
        lexicon.alphabet.decode(chosen["meant"]),
        (chosen["edits"][:, 0] != 0).tolist(),
        is_sure.tolist(),
        _traits(lexicon, choices),
        strict=True,
    )
    reading = Reading([])
    words: list[Word]
    for (spelling, start, end, glued, edit), mode, meant, is_edited, sure, traits in rows:
        if not spelling:
            reading.sentences.append(words := [])
            continue
        word = shown = written = text[start:end]
        if mode != FIXED:
            seen = layout.spellings[spelling]
            word = meant if is_edited else _recased(seen, meant) if mode == CASELESS else seen
            if word != written and (not is_edited or (sure and not _is_number(seen))):
                keeps_case = mode == CASELESS and (written.islower() or written.isupper() or edit != SHOUT)
                shown = _shown(written, word, keeps_case, case_is_lost)
            if mode == CASELESS and edit != SHOUT and not case_is_lost and not written.islower():
                word = word.upper()  # Models know headlines.
        elif _SPECK.fullmatch(written):
            word = ","
        if edit == LOST_SPACE and (written[0].isalpha() or written[0] == "("):
            shown = f" {shown}"
        if shown != written:
            reading.repairs.append(Repair(start, end, shown))
        if glued:
            words[-1] = words[-1]._replace(end=end, text=words[-1].text + word)
        else:
            words.append(Word(start, end, word, traits))
    reading.sentences.pop()
    return reading


def _traits(lexicon: Lexicon, choices: Choices) -> Iterator[tuple[int, ...]]:
    """Trained models depend on these bands, so changing them takes a new model format."""
    word = choices.chosen["word"]
    is_known = word > UNKNOWN
    certainty = np.digitize(choices.chance, [0.3, 0.6, 0.9, 0.99])
    frequency = is_known * (1 + np.digitize(lexicon.tables.log_prior[word], [-17, -15, -13, -11, -9]))
    usual_case = is_known * (1 + np.digitize(lexicon.tables.forms[word, LOWER], [0.02, 0.2, 0.6, 0.95]))
    return zip(certainty.tolist(), frequency.tolist(), usual_case.tolist(), strict=True)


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
            is_regular |= (
                not word.islower() and not written[:2].isupper() and bool(_CAMEL_CASE.fullmatch(written))
            )
            word = plain_letters(written) if is_regular else word
        elif is_caseless:
            word = word.lower() if written.islower() else word.upper()
    return written if word == plain_letters(written) and "ſ" not in written else word
