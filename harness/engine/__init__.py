"""Asks an implementation its cases, judges the answers and counts the results."""
