"""Reducing a user's file, for `llconform reduce`: by a script, or by what a pipeline does to it."""
