"""Pages about labels: the noise matrix as a heat map, and the suspects of an audit."""

from typing import Any

from gritner.formats.writing import write_stream
from gritner.report.pages import rendered
from gritner.storage import StrPath

PROBABLE = 0.5  # A suspect with a higher score is more likely wrong than right.


def write_matrix(result: dict[str, Any], output: StrPath, overwrite: bool) -> None:
    write_stream(rendered("report/matrix.html", **result), output, overwrite)


def write_audit(
    suspects: list[dict[str, Any]], sentences: list[list[str]], output: StrPath, overwrite: bool
) -> None:
    """`sentences` has the words around each suspect."""
    rows = list(zip(suspects, sentences, strict=True))
    probable = [row for row in rows if row[0]["score"] > PROBABLE]
    others = [row for row in rows if row[0]["score"] <= PROBABLE]
    write_stream(rendered("report/audit.html", probable=probable, others=others), output, overwrite)
