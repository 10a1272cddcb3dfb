"""What the lessons compute, without torch."""
