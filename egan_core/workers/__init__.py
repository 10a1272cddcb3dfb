"""The background service and its pool of worker processes."""
