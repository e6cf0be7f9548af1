"""Retrieved context for a data set's sentences, kept on disk so that it is looked up once."""

import json
from collections.abc import Sequence

from gritner.errors import check_choice
from gritner.retrieval.base import FORMS, Retriever
from gritner.storage import cache_path, replacing

VERSION = 1  # Raise it when a retriever's ranking or a form changes.
QUERIES_A_FILE = 1024  # An interrupted run resumes from the last whole file.


def look_up(
    retriever: Retriever, queries: Sequence[str], form: str, k: int = 10, leave_out: bool = False
) -> list[list[str]]:
    found = []
    for query, hits in zip(queries, retriever.search(queries, k + leave_out), strict=True):
        if leave_out and (itself := next((hit for hit in hits if hit.text == query.strip()), None)):
            hits.remove(itself)
        found.append([hit.context(form) for hit in hits[:k]])
    return found


def contexts(
    retriever: Retriever, queries: Sequence[str], form: str = "sent", k: int = 10, leave_out: bool = False
) -> list[list[str]]:
    """The best k hits for each query, in one of the three forms.

    Pass `leave_out` when the queries are themselves the indexed sentences, so that none finds itself.
    """
    check_choice("context", form, FORMS)
    found: list[list[str]] = []
    for start in range(0, len(queries), QUERIES_A_FILE):
        batch = list(queries[start : start + QUERIES_A_FILE])
        path = cache_path("contexts", VERSION, retriever.key, form, k, leave_out, batch).with_suffix(".json")
        if not path.exists():
            content = json.dumps(look_up(retriever, batch, form, k, leave_out))
            with replacing(path) as draft:
                draft.write_text(content, encoding="utf-8")
        found += json.loads(path.read_bytes())
    return found
