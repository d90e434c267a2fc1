"""Units of work, and the local processes or Dask workers that perform them."""
