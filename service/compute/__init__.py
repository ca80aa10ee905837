"""Arrays, threads, processes and Dask."""
