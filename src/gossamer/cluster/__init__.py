"""Crawls and analyses on Dask. Nothing here is imported unless a cluster is asked for."""
