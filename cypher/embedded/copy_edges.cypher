// Fill the part of an edge table that joins two labels, from a Parquet file whose first columns are the ends' keys.
COPY <<table>> FROM '<<path>>' (from='<<source>>', to='<<target>>')
