"""Campaigns: a long search for failures, by many workers, that can be stopped and resumed.

The `coordinator` alone writes to the output folder. `schedule` decides which cases are searched
next, and `record` keeps what has been done and found in the SQLite `store`.
"""
