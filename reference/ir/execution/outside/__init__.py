"""The world outside the module: what a declared function can reach, and what it does."""
