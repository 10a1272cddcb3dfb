"""Reruns the EGAN paper's experiments as ordinary runs, and writes their tables and figures."""
