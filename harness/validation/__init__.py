"""Whether transformed functions refine their originals: all that is behind `llconform validate`."""
