"""The functions of the C library that passes know, and so may fold, drop or exchange."""
