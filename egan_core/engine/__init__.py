"""Networks, training and search. It needs torch, so only a worker process imports it."""
