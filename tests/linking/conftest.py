import re

import pytest

from gritner.document import Document


@pytest.fixture
def marked():
    """Documents from texts like "[PER Hume] left [LOC Leith=Q1]", where =Q1 is a person's link."""

    def document(number, text, language):
        found, plain = [], ""
        for before, label, name, ref in re.findall(r"([^[]*)(?:\[(\w+) ([^]=]*)=?([^]]*)\])?", text):
            plain += before
            if label:
                found.append((len(plain), len(plain := plain + name), label, ref or None))
        made = Document(plain, f"d{number}", language=language)
        made.entities = [made.entity(start, end, label, ref=ref) for start, end, label, ref in found]
        return made

    return lambda *texts, language=None: [document(at, text, language) for at, text in enumerate(texts, 1)]
