"""A run bundle: one zip file with a run, its trials, its weights and its data."""
