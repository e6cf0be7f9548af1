"""Learn OCR confusions from real scans beside their true text, German Fraktur included.

Writes src/gritner/repairing/scan_confusions.json: counts of edits of up to two characters, for each language.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from learn_ocr_confusions import alignable, learn
from rapidfuzz.distance import Levenshtein

from gritner.storage import replacing

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "benchmarks"))
from common import options  # noqa: E402
from ocr_pairs import Pair, dev_pairs, is_held_out, unwrapped  # noqa: E402

PIECE = 60  # Characters. Texts are cut up, so that a passage that the transcriber left out can be dropped.


class Line(NamedTuple):
    meant: str
    seen: str


def lines_of(pair: Pair) -> list[Line]:
    meant, seen = (" ".join(unwrapped(text).split()) for text in (pair.meant, pair.seen))
    lines, a, b = [], 0, 0
    for block in Levenshtein.opcodes(meant, seen).as_matching_blocks():
        for step in range(2, block.size - 2):
            if block.a + step - a >= PIECE:
                lines.append(Line(meant[a : block.a + step], seen[b : block.b + step]))
                a, b = block.a + step, block.b + step
    return [line for line in lines if abs(len(line.meant) - len(line.seen)) < 6]


def main() -> None:
    lines = defaultdict(list)
    for pair in dev_pairs(options(__doc__).parse_args().data):
        if not is_held_out(pair.source):
            lines[pair.language] += lines_of(pair)
    tables = {}
    for language in sorted(lines):
        edits, occurrences, _ = learn(alignable(lines[language]))
        tables[language] = {"occurrences": occurrences, "edits": [[*edit, n] for edit, n in edits.items()]}
        print(language, len(edits), "edits:", *list(edits.items())[:25])
    with replacing(ROOT / "src/gritner/repairing/scan_confusions.json") as draft:
        draft.write_text(json.dumps(tables, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
