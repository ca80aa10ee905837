// Fill a table from a Parquet file whose columns are in the table's order. COPY takes no parameter for the path.
COPY <<table>> FROM '<<path>>'
