"""Datasets as numpy and scipy arrays: catalog, downloads, readers, splits and proxies."""
