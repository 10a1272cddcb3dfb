"""What users ask for, as plain functions that fan out trials."""
