"""Plotly figures, as the plain dictionaries that plotly's `Figure` accepts."""
