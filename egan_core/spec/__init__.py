"""The vocabulary: names, spaces, options, presets and errors. Quick to import."""
