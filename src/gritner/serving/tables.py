"""Tagging one column of an Arrow table, such as a Parquet file or a batch of Ray Data."""

import pyarrow as pa

from gritner.errors import GritnerError
from gritner.formats.arrow import found_columns
from gritner.tagger import Tagger


def tagged_table(tagger: Tagger, table: pa.Table, column: str = "text") -> pa.Table:
    """The table with `entities` and `repairs` added. A missing text has none of either."""
    if column not in table.column_names:
        raise GritnerError(
            f"There is no column {column!r}, only {table.column_names[:10]}. Rename the text's."
        )
    texts = ["" if text is None else text for text in table[column].to_pylist()]
    added = found_columns(list(tagger.pipe(texts)))
    table = table.drop_columns([name for name in added if name in table.column_names])
    for name, cells in added.items():
        table = table.append_column(name, cells)
    return table
