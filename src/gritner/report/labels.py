"""Pages about labels: the noise matrix as a heat map, and the suspects of an audit."""

from typing import Any

from gritner.formats.writing import write_stream
from gritner.report.pages import rendered
from gritner.storage import StrPath


def write_matrix(result: dict[str, Any], output: StrPath, overwrite: bool) -> None:
    write_stream(rendered("matrix.html", **result), output, overwrite)


def write_audit(
    suspects: list[dict[str, Any]], sentences: list[list[str]], output: StrPath, overwrite: bool
) -> None:
    """`sentences` has the words around each suspect."""
    write_stream(
        rendered("audit.html", rows=zip(suspects, sentences, strict=True), count=len(suspects)),
        output,
        overwrite,
    )
