"""Universal NER's five columns. The column reader understands them."""

from collections.abc import Iterable, Iterator

from gritner.document import Document
from gritner.formats import columns
from gritner.formats.base import LINKS_AND_KEYS, Format
from gritner.formats.notes import Notes
from gritner.formats.spans import tagged_sentences


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    for document in documents:
        lines = [columns.comment_line(f"newdoc id = {document.id}")]
        for number, (tokens, tags) in enumerate(tagged_sentences(document, notes), 1):
            lines.append(columns.comment_line(f"sent_id = {document.id}-{number:04}"))
            lines.append(columns.comment_line(f"text = {document.text[tokens[0].start : tokens[-1].end]}"))
            rows = enumerate(zip(columns.cell_texts(document, tokens), tags, strict=True), 1)
            lines += [*(f"{place}\t{word}\t{tag}\t-\t-\n" for place, (word, tag) in rows), "\n"]
        yield "".join(lines)


FORMAT = Format("uner", (".iob2",), read=columns.read, write=write, lacks=LINKS_AND_KEYS, lacks_fields=True)
