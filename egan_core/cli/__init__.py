"""The `egan` command."""
