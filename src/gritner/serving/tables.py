"""Tagging one column of an Arrow table, such as a Parquet file or a batch of Ray Data."""

import pyarrow as pa

from gritner.errors import GritnerError
from gritner.formats.arrow import found_columns, holds_spans
from gritner.tagger import Tagger


def tagged_table(tagger: Tagger, table: pa.Table, column: str = "text") -> pa.Table:
    """The table with `entities` and `repairs` added. A missing text has none of either."""
    if column not in table.column_names:
        raise GritnerError(
            f"There is no column {column!r}, only {table.column_names[:10]}. Rename the text's."
        )
    texts = ["" if text is None else text for text in table[column].to_pylist()]
    for name, cells in found_columns(list(tagger.pipe(texts))).items():
        while name in table.column_names and not holds_spans(table.field(name).type):
            name = f"found_{name}"  # The table's own column stays.
        table = table.drop_columns([name] if name in table.column_names else []).append_column(name, cells)
    return table
