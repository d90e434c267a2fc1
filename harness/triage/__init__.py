"""From failures to findings: what to shrink, what is the same, and what is known."""
