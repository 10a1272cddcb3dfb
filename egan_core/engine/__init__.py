"""Networks, training and search. The only package that imports torch."""
