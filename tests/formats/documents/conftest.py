import io
import zipfile
from itertools import pairwise

import pytest

import gritner

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
ROOTS = {"document.main": "document", "header": "hdr", "footnotes": "footnotes", "comments": "comments"}


@pytest.fixture
def only(write):
    def read(name, content, **options):
        [document] = gritner.read(write(name, content), **options)
        return document

    return read


@pytest.fixture
def blocks():
    """A document's text, cut at its breaks."""
    return lambda one: [one.text[a:b].strip() for a, b in pairwise([0, *one.breaks, len(one.text)])]


@pytest.fixture
def docx():
    """The bytes of a Word file, from the XML of its body and of other parts."""

    def make(body, prologue="", **others):
        parts = {"document.main": f"<w:body>{body}</w:body>", **others}
        types = "".join(
            f'<Override PartName="/word/{ROOTS[kind]}.xml" '
            f'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>'
            for kind in parts
        )

        def links(targets):
            rows = (
                f'<Relationship Id="{kind}" Type="{OFFICE}/{kind}" Target="{to}"/>' for kind, to in targets
            )
            return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(rows)}</Relationships>'

        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("[Content_Types].xml", f'<Types xmlns="{PACKAGE}/content-types">{types}</Types>')
            archive.writestr("_rels/.rels", links([("officeDocument", "word/document.xml")]))
            archive.writestr(
                "word/_rels/document.xml.rels", links((one, f"{ROOTS[one]}.xml") for one in others)
            )
            for kind, xml in parts.items():
                root = ROOTS[kind]
                archive.writestr(f"word/{root}.xml", f'{prologue}<w:{root} xmlns:w="{WORD}">{xml}</w:{root}>')
        return file.getvalue()

    return make
