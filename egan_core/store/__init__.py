"""The record of runs, trials and steps."""
