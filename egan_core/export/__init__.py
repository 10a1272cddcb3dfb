"""What a finished run gives: predictions, standalone code, a report and a bundle."""
