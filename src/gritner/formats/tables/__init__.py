"""Tables: a document a row. CSV, TSV, Excel and Parquet."""
